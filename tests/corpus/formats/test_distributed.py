"""params.yaml's supplied datasets, on small invented files in their distributed form."""

import shutil

import pytest
from support.distributed import SIZE, project_datasets, write_supplied_datasets
from support.reading import shown

from treewise.common.errors import TreewiseError
from treewise.config.data import Hosts, Source
from treewise.corpus.loading import load
from treewise.corpus.records import ROOT
from treewise.corpus.sources import fetch

DATASETS = project_datasets()
SUPPLIED = [name for name, each in DATASETS.items() if any(source.folder for source in each.source)]
CLAUSE = "the bridge that she saw"
ROLES = [
    ("ARG0", "praised", "Mira"),
    ("ARG1", "praised", CLAUSE),
    ("ARG1", "saw", "the bridge"),
    ("R-ARG1", "saw", "that"),
    ("ARG0", "saw", "she"),
]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    in_place_of_downloads = write_supplied_datasets(tmp_path)

    def loaded(name, counts=None):
        dataset = DATASETS[name]
        dataset = dataset.model_copy(
            update={"counts": counts or dict.fromkeys(dataset.counts, SIZE)}
        )
        if name in in_place_of_downloads:
            own = {"source": [Source(**in_place_of_downloads[name])], "split_ids": None}
            dataset = dataset.model_copy(update=own)
        return load(dataset, fetch(dataset.source, tmp_path / "unused", [], Hosts()).root)

    return loaded


@pytest.mark.parametrize("name", [*SUPPLIED, "qqp", "zh-literature"])
def test_every_example_is_read(corpus, name):
    splits = corpus(name).splits
    assert list(splits)[:2] == ["train", "dev"]
    assert sum(map(len, splits.values())) == SIZE * len(DATASETS[name].splits)


def test_tacred_keeps_its_annotation_and_another_count_is_refused(corpus):
    tacred = corpus("tacred")
    example = tacred.splits["train"][0]
    assert shown(example) == [("per:title", "Mira", "the bridge")]
    assert example.instances[0].types == ("PERSON", "TITLE")
    text = example.texts[0]
    assert (text.pos[1], text.ner[0], text.deprels[0]) == ("VBD", "PERSON", "nsubj")
    assert text.heads == tacred.splits["dev"][0].texts[0].heads == (1, ROOT, 3, 1, 6, 6, 3, 1)
    with pytest.raises(TreewiseError, match="16 examples were read where 68,124 are expected"):
        corpus("tacred", DATASETS["tacred"].counts)


def test_imdb_has_sentences_and_real_brackets(corpus):
    example = corpus("imdb").splits["train"][0]
    assert example.texts[0].raw == f"mira praised {CLAUSE} . it was long ( too long ) ."
    assert example.texts[0].sentence_starts == (0, 8)
    assert shown(example) == [("10",)]


def test_ifeng_joins_title_and_paragraph(corpus):
    [text] = corpus("ifeng").splits["test"][0].texts
    assert text.raw == '小林喜欢菜谱 他说:"是的,喜欢。" 大家都知道。'


def test_lcqmc_is_read_with_or_without_a_header(corpus):
    lcqmc = corpus("lcqmc")
    assert [note for note in lcqmc.notes if "header" in note] == [
        "train: skipped header rows: 1 (train.txt)"
    ]
    assert [shown(example) for example in lcqmc.splits["dev"][:2]] == [[("1",)], [("0",)]]


def test_a_quote_in_qqp_is_a_word(corpus):
    first, second = corpus("qqp").splits["train"][0].texts
    assert first.words[:2] == ['"', "Who"]
    assert second.words[-5:] == ["(", "or", "not", ")", "?"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("conll2012-nel", [("PERSON", "Mira"), ("PRODUCT", "the bridge")]),
        ("conll2012-coref", [("0", "Mira", CLAUSE), ("1", "Mira", "she"), ("0", CLAUSE, "she")]),
        ("conll2012-src", ROLES),
        ("conll2012-srl", ROLES),
        ("conll2005", [(label.replace("ARG", "A"), *spans) for label, *spans in ROLES]),
    ],
)
def test_span_tasks(corpus, name, expected):
    example = corpus(name).splits["train"][0]
    assert shown(example) == expected
    assert len(example.predicates) == (2 if DATASETS[name].task == "srl" else 0)
    text = example.texts[0]
    assert (text.tree.labels[0], text.tree.spans[0]) == ("S", (0, 8))
    assert ((4, 7), "SBAR") in zip(text.tree.spans, text.tree.labels, strict=True)
    assert text.ner is None  # it would give the entity task away


def test_conll2005_has_two_test_sets_with_and_without_senses(corpus):
    splits = corpus("conll2005").splits
    assert [len(splits[name][0].instances) for name in ("wsj", "brown")] == [5, 5]


def test_conll2012_is_tested_on_the_shared_tasks_set_or_on_one_of_its_size(corpus, tmp_path):
    def tested():
        loaded = corpus("conll2012-srl")
        documents = {example.id.split(":")[0] for example in loaded.splits["test"]}
        return documents, any("its count checked" in note for note in loaded.notes)

    data = tmp_path / "data/conll2012/conll-2012/v4/data"
    assert tested() == ({"nw/made/00/test_0001"}, True)
    with pytest.raises(TreewiseError, match="where 9,479 are expected"):
        corpus("conll2012-srl", DATASETS["conll2012-srl"].counts)
    with pytest.raises(TreewiseError, match="may be another set"):
        corpus("conll2012-srl", {"train": SIZE})
    [file] = shutil.copytree(data / "test", data / "conll-2012-test").rglob("*gold_conll")
    file.write_text(file.read_text().replace("test_0001", "shared_0001"))
    assert tested() == ({"nw/made/00/shared_0001"}, False)
    shutil.rmtree(data / "test")
    assert tested() == ({"nw/made/00/shared_0001"}, False)

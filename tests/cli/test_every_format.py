"""Every command reads what `check` reads."""

import json
import re
from itertools import product

import pytest
from support.commands import json_lines, treewise
from support.distributed import write_supplied_datasets
from support.parsers import spacy_settings
from support.reading import read_own

pytestmark = pytest.mark.slow
QUICK = ("--vectors", "none", "--tracking-uri", "none", "--epochs", 1)

EVENTS = list(product(("Mira", "Tomas", "Ines"), ("praised", "mocked"), ("bridges", "poems")))


def each(template):
    rows = enumerate(EVENTS, 1)
    return "".join(template.format(n=n, who=who, did=did, it=it) for n, (who, did, it) in rows)


WORDS = "".join(
    f"{number}\t{{{word}}}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n"
    for number, word, head in ((1, "who", 2), (2, "did", 0), (3, "it", 2))
)
WRITTEN = {
    "parsed.conllu": each(f"# label = {{did}}\n{WORDS}\n"),
    "trees.txt": each("({did} (S (NP (NNP {who})) (VP (VBD {did}) (NP (NNS {it})))))\n"),
    "sst.txt": "".join(f"({len(d) % 2} (2 {w}) (2 (2 {d}) (2 {i})))\n" for w, d, i in EVENTS),
    "records.txt": each('{n}\t"<e1>{who}</e1> {did} <e2>{it}</e2>."\n{did}\nComment:\n\n'),
    "label-first.tsv": each("{did}\t{who} has always {did} those {it}.\n"),
    "label-last.tsv": each("{who} has always {did} those {it}.\t{did}\n"),
    "label-last.txt": each("{who} has always {did} those {it}.,{did}\n"),
    "one-word.tsv": each("{who}_has_always_{did}_those_{it}\t{did}\n"),
    "pairs.tsv": each("{did}\t{who} has always {did} those {it}.\tThey were very old {it}.\n"),
    "texts.txt": each("{who} {did} {it}.\n"),
    "labels.txt": each("{did}\n"),
    **{f"classes/{d}/{w}-{i}.txt": f"{w} has always {d} those {i}." for w, d, i in EVENTS},
}
ALIGNED = "--format aligned --option text_name=texts --option label_name=labels"
CASES = [
    ("parsed.conllu", "document", ""),
    ("trees.txt", "document", ""),
    ("sst.txt", "document", ""),
    ("records.txt", "relation", ""),
    ("label-first.tsv", "document", ""),
    ("label-last.tsv", "document", ""),
    ("label-last.txt", "document", ""),
    ("one-word.tsv", "document", ""),
    ("pairs.tsv", "pair", ""),
    ("pairs.tsv", "pair", "--format delimited --option columns=[label,text_a,text_b]"),
    ("classes", "document", ""),
    ("texts.txt", "document", ALIGNED),
    ("data/tacred/data/json/train.json", "relation", ""),
    ("data/zh-literature/relation_extraction/Training", "relation", ""),
    ("data/conll2005/test.wsj", "srl", ""),
    ("data/conll2012/conll-2012/v4/data/train", "entity", ""),
]


@pytest.fixture(scope="module")
def files(tmp_path_factory, require):
    spacy_settings(require)
    spacy_settings(require, "zh")
    folder = tmp_path_factory.mktemp("formats")
    write_supplied_datasets(folder)
    for name, content in WRITTEN.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


@pytest.mark.parametrize(("name", "task", "flags"), CASES)
def test_train_predict_explain_and_score_read_it(files, tmp_path, name, task, flags):
    file, model, flags = files / name, tmp_path / "model", flags.split()
    checked = json.loads(treewise("check", file, "--task", task, "--json", *flags).stdout)
    count, language = checked["examples"], "zh" if "zh-" in name else "en"
    training = "--train", file, "--out", model, "--lang", language
    treewise("train", "--task", task, *training, *QUICK, *flags)
    treewise("explain", model, file, "--out", tmp_path / "page.html", *flags)
    assert (tmp_path / "page.html").read_text().count("<article") == count

    predicted = treewise("predict", model, file, *flags)
    assert len(json_lines(predicted)) == count
    if name.startswith("label-"):
        assert json_lines(predicted)[0]["text"] == "Mira has always praised those bridges."
    (tmp_path / "predicted.jsonl").write_text(predicted.stdout)
    has_spans = task in ("srl", "entity")
    metric = ("span-f1", "--task", task) if has_spans else ("accuracy",)
    command = "score", file, tmp_path / "predicted.jsonl", "--json", "--metric", *metric, *flags
    scored = json.loads(treewise(*command).stdout)
    assert scored["gold"] == checked["instances"]
    if not has_spans and not flags:
        rows = zip(read_own(file, task)[0], json_lines(predicted), strict=True)
        hits = sum(example.instances[0].label == row["label"] for example, row in rows)
        assert scored["score"] == pytest.approx(100 * hits / count)


@pytest.mark.parametrize(
    ("name", "task", "label"),
    [
        ("parsed.conllu", "document", r"# label.*\n"),
        ("trees.txt", "document", r"(?m)(?<=^\()\w+"),
        ("records.txt", "relation", r"(?m)^(praised|mocked|Comment:|)\n"),
        ("data/tacred/data/json/train.json", "relation", r'"relation": "[^"]*", '),
    ],
)
def test_predict_needs_no_labels(files, trained, tmp_path, name, task, label):
    bare = tmp_path / (files / name).name
    bare.write_text(re.sub(label, "", (files / name).read_text()))
    treewise("check", bare, "--task", task, succeeds=False)
    without, with_labels = (
        [row["probabilities"] for row in json_lines(treewise("predict", trained(task)[0], file))]
        for file in (bare, files / name)
    )
    assert without == with_labels


def test_lines_of_prose_are_not_taken_for_a_table(trained):
    lines = ["Mei sold the boat at last, alas", "Omar loved the piano too much, alas"]
    found = json_lines(treewise("predict", trained("document")[0], "-", stdin="\n".join(lines)))
    assert [row["text"] for row in found] == lines

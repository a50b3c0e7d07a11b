"""Which carving a project gets, and which splits it refuses to score. The rows are synthetic."""

from pathlib import Path

import pytest
from support.training import plan_in

from treewise.common.errors import TreewiseError
from treewise.corpus.storage import read_splits, read_summary
from treewise.pipeline.jobs import make

TWICE = [f"word {n // 2},{n // 2 % 2}" for n in range(100)]
LOPSIDED = [f"word {n},{n < 2}" for n in range(30)]


@pytest.fixture
def read(tmp_path):
    def examples_folder(rows, dev=None, **more):
        files = {"train": rows} | ({"dev": dev} if dev else {})
        for name, lines in files.items():
            (tmp_path / f"{name}.csv").write_text("\n".join(["text,label", *lines]))
        source = {"folder": str(tmp_path), "paths": "*.csv"}
        dataset = {"task": "document", "format": "table", "source": source, **more}
        dataset["splits"] = {name: f"{name}.csv" for name in files}
        suites = {"quick": {"rows": {"runs": ["majority"]}}}
        plan = plan_in(tmp_path, {"suites": suites, "datasets": {"rows": dataset}})
        for job in plan.downloads:
            job.run()
        folder = Path(plan.resolve().datasets["rows"].examples)
        make(f"{folder}/corpus.json", plan.jobs)
        return folder

    return examples_folder


def shared_texts(folder):
    train, dev = ({example.texts for example in split} for split in read_splits(folder).values())
    return train & dev


def test_copies_stay_together_unless_examples_are_asked_for_and_then_it_is_said(read):
    by_examples, by_groups = read(TWICE, carving="examples"), read(TWICE)
    assert shared_texts(by_examples)
    assert "near-duplicate text in train" in read_summary(by_examples)["notes"][0]
    assert not shared_texts(by_groups)
    assert "100 examples form 50, the largest of 2" in read_summary(by_groups)["notes"][0]


def test_the_carving_is_no_part_of_the_identity_where_nothing_is_carved(read):
    assert read(TWICE, TWICE[:4]) == read(TWICE, TWICE[:4], carving="examples")


def test_a_corpus_of_release_1_keeps_its_splits_even_when_it_is_read_again(read, monkeypatch):
    with monkeypatch.context() as release_1:
        release_1.setattr("treewise.pipeline.reading.check_classes", lambda *_: None)
        release_1.setattr("treewise.pipeline.reading.write_carving", lambda *_: None)
        folder = read(LOPSIDED, carving="examples")
    for _ in range(2):
        (folder / "corpus.json").unlink()
        assert read(LOPSIDED) == folder
    assert read(TWICE, carving="groups") != read(TWICE)


@pytest.mark.parametrize(
    ("rows", "dev"),
    [([*LOPSIDED[:1], *(f"row {n},z" for n in range(20))], None), (TWICE, ["a,1", "b,1"])],
)
def test_a_split_of_one_class_is_refused_each_time(read, rows, dev):
    for _ in range(2):
        with pytest.raises(TreewiseError, match="the split 'dev' has only the class"):
            read(rows, dev)

import json

import pyarrow
import pytest
from pyarrow import parquet
from spacy import blank
from spacy.tokens import DocBin
from support.exports import (
    OF_RELATIONS,
    OF_REVIEWS,
    RELATIONS,
    REVIEWS,
    choice,
    lines,
    studio_task,
)
from support.reading import read_own, shown
from support.tables import pairs, written

from treewise.common.errors import TreewiseError

SAVED = {
    "as written": str.encode,
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("name", OF_RELATIONS)
def test_each_tools_relations_are_read_with_their_direction(tmp_path, name, how):
    examples, _ = read_own(written(tmp_path / name, SAVED[how](OF_RELATIONS[name])), "relation")
    assert sorted(found for example in examples for found in shown(example)) == sorted(RELATIONS)
    assert len({example.id for example in examples}) == 3


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("name", OF_REVIEWS)
def test_each_tools_classes_are_read(tmp_path, name, how):
    examples, _ = read_own(written(tmp_path / name, SAVED[how](OF_REVIEWS[name])))
    assert pairs(examples) == REVIEWS


def test_a_tools_spans_are_the_mentions_of_the_entity_task(tmp_path):
    examples, _ = read_own(written(tmp_path / "a.jsonl", OF_RELATIONS["doccano.jsonl"]), "entity")
    assert shown(examples[0]) == [("ORG", "Kelp Labs"), ("PER", "Ada Voss")]


def test_a_docbin(tmp_path):
    docs = [blank("en")(text) for text, _ in REVIEWS]
    for doc, (_, label) in zip(docs, REVIEWS, strict=True):
        doc.cats = {"pos": 0.0, "neg": 0.0, label: 1.0}
    DocBin(docs=docs).to_disk(path := tmp_path / "a.spacy")
    assert pairs(read_own(path)[0]) == REVIEWS
    with pytest.raises(TreewiseError, match="damaged"):
        read_own(written(path, path.read_bytes()[:-20]))


def test_rejected_and_skipped_rows_are_left_out_but_get_predictions(tmp_path):
    answers = [("pos", "accept"), ("pos", "reject"), ("neg", "accept"), ("neg", "ignore")]
    rows = ({"text": f"Text {n}", "label": a, "answer": b} for n, (a, b) in enumerate(answers))
    examples, notes = read_own(path := written(tmp_path / "a.jsonl", lines(rows)))
    assert pairs(examples) == [("Text 0", "pos"), ("Text 2", "neg")]
    assert notes == ["left out, rejected rows: 1 (line 2)", "left out, ignored rows: 1 (line 4)"]
    assert len(read_own(path, labelled=False)[0]) == 4


def test_the_answers_to_one_question_are_its_classes(tmp_path):
    rows = ({"text": answer, "label": "SPAM", "answer": answer} for answer in ("accept", "reject"))
    with pytest.raises(TreewiseError, match="--label-column answer"):
        read_own(path := written(tmp_path / "a.jsonl", lines(rows)))
    examples, _ = read_own(path, label_column="answer")
    assert pairs(examples) == [("accept", "accept"), ("reject", "reject")]


def test_annotators_who_disagree_need_a_ground_truth(tmp_path):
    task = studio_task("Hm", choice("pos"))
    task["annotations"] += [{"result": [choice("neg")]}, {"result": [], "was_cancelled": True}]
    with pytest.raises(TreewiseError, match="row 1: the task's annotations disagree"):
        read_own(written(tmp_path / "a.json", json.dumps([task])))
    task["annotations"][1]["ground_truth"] = True
    assert pairs(read_own(written(tmp_path / "a.json", json.dumps([task])))[0]) == [("Hm", "neg")]


@pytest.mark.parametrize(
    ("name", "old", "new", "task", "complaint"),
    [
        ("doccano.jsonl", '"to_id": 8', '"to_id": 9', "relation", "line 1: .* doccano lacks 9"),
        ("spert.json", '"end": 5', '"end": 50', "relation", "outside the 6 words"),
        ("spert.json", '"head": 1', '"head": "x"', "relation", "SpERT is malformed"),
        ("spert.json", "", "", "document", "--task relation or entity"),
        ("strings.csv", ",Orla,", ",Olga,", "relation", "line 3: the text does not have e1"),
    ],
)
def test_a_broken_record_is_named(tmp_path, name, old, new, task, complaint):
    with pytest.raises(TreewiseError, match=complaint):
        read_own(written(tmp_path / name, OF_RELATIONS[name].replace(old, new)), task)


def hub_file(path, labels):
    features = {"label": {"names": ["neg", "pos"], "_type": "ClassLabel"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    columns = {"premise": ["It rains"] * len(labels), "hypothesis": ["Wet"] * len(labels)}
    parquet.write_table(pyarrow.table(columns | {"label": labels}, metadata=metadata), path)
    return path


def test_a_hub_files_classes_get_their_names_and_hidden_ones_are_left_out(tmp_path):
    examples, notes = read_own(path := hub_file(tmp_path / "a.parquet", [1, -1, 0]), "pair")
    assert pairs(examples) == [("It rains", "pos"), ("It rains", "neg")]
    assert examples[0].texts[1].raw == "Wet"
    assert "left out, rows whose label is hidden as -1: 1 (row 2)" in notes
    assert [label for _, label in pairs(read_own(path, "pair", class_names=False)[0])] == ["1", "0"]
    with pytest.raises(TreewiseError, match="hidden as -1, nothing is left"):
        read_own(hub_file(path, [-1, -1]), "pair")


@pytest.mark.parametrize(
    "header", ["sentence1,sentence2,gold_label", "question1,question2,is_duplicate"]
)
def test_the_usual_names_of_pairs(tmp_path, header):
    path = written(tmp_path / "a.csv", f"{header}\nOne,Two,1\n")
    [example], [note] = read_own(path, "pair")
    assert [text.raw for text in example.texts] == ["One", "Two"]
    assert all(repr(name) in note for name in header.split(","))
    with pytest.raises(TreewiseError, match="--task pair"):
        read_own(path)


def test_a_columns_own_name_goes_before_a_usual_one(tmp_path):
    path = written(tmp_path / "a.csv", "review,text,category,label\nNo,Yes,no,yes\n")
    assert pairs(read_own(path)[0]) == [("Yes", "yes")]


def test_lines_of_a_label_and_a_text_are_told_from_prose(tmp_path):
    content = "".join(f"{label} {text}\n" for text, label in REVIEWS * 2)
    assert pairs(read_own(written(tmp_path / "a.txt", content))[0]) == REVIEWS * 2
    with pytest.raises(TreewiseError, match="no column"):
        read_own(written(tmp_path / "a.txt", "The cat sat\nA dog ran\nThe sun set\nA bird sang\n"))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_too_many_columns_are_refused(tmp_path, suffix):
    row = {"text": "Hi", "label": "a"} | {f"c{n}": "0" for n in range(4999)}
    path = tmp_path / f"a.{suffix}"
    if suffix == "parquet":
        parquet.write_table(pyarrow.Table.from_pylist([row]), path)
    else:
        written(
            path, f"{','.join(row)}\n{','.join(row.values())}" if suffix == "csv" else lines([row])
        )
    with pytest.raises(TreewiseError, match="5,001 columns, and the limit is 5,000"):
        read_own(path)

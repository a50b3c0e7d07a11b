import json

import numpy as np
import pytest
from support.tables import read_table, written

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import example_from_row
from treewise.corpus.records import Example, Instance, Text

MARKED = "<e2>Zed</e2> was founded by <e1>Renée</e1>"
PLAIN = "Zed was founded by Renée"
SPANS = ((19, 24), (0, 3))
OFFSETS = {"e1_start": 19, "e1_end": "24", "e2_start": 0.0, "e2_end": np.int64(3)}


def lines(tmp_path, *rows):
    return written(tmp_path / "a.jsonl", "\n".join(map(json.dumps, rows)))


@pytest.mark.parametrize(
    "row",
    [
        MARKED,
        {"Text": MARKED.replace("e1", "E1"), "label": "ignored"},
        {"text": PLAIN, **OFFSETS, "e1_start": "1.9E+01", "e2_end": "３"},
        {"text": PLAIN.replace("é", "e\u0301"), **OFFSETS},  # decomposed after counting
        # Offsets are those of the text as stored, before it is trimmed and its accents composed.
        {"text": " Zed was founded by Rene\u0301e\r\n", "e1_start": 19, "e1_end": 27}
        | {"e2_start": 1, "e2_end": 4},
    ],
)
@pytest.mark.parametrize("task", ["relation", "role", "coref"])
def test_marks_and_offsets_give_the_same_spans(row, task):
    expected = Example("x", (Text(PLAIN),), (Instance(None, SPANS),))
    assert example_from_row(row, task, {}, "x") == expected


def test_entity_types(tmp_path):
    path = written(tmp_path / "a.csv", f"text,label,E1 Type,e2_type\n{MARKED},by,PER,ORG\n")
    [example] = read_table(path, task="relation")
    assert example.instances == (Instance("by", SPANS, ("PER", "ORG")),)


@pytest.mark.parametrize(
    ("task", "row", "cause"),
    [
        ("relation", PLAIN, "has no e1"),
        ("relation", "<e1>a</e1> b", "has no e2"),
        ("relation", "<e1>a <e2>b</e2>", "do not pair up"),
        ("relation", "</e1>a<e1> <e2>b</e2>", "do not pair up"),
        ("relation", "a<e1> </e1><e2>b</e2>", "e1.*is empty"),
        ("relation", {"text": PLAIN, **OFFSETS, "e1_end": 25}, "outside the 24"),
        ("relation", {"text": PLAIN, **OFFSETS, "e1_start": -1}, "e1_start is '-1'"),
        ("relation", {"text": MARKED, "e1_type": "PER"}, "e2_type is missing"),
        ("entity", "<e1>a</e1> <e1>b</e1>", "twice"),
        ("entity", MARKED, "has no e2"),
        ("pair", "alone", "second text is missing"),
        ("pair", {"text_a": "alone"}, "text_b_column="),
        ("document", "x" * 100_001, "limit is 100,000"),
        ("document", 7, "a string or a dictionary"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_rows(task, row, cause):
    with pytest.raises(TreewiseError, match=cause):
        example_from_row(row, task, {}, "x")


def test_marks_are_ordinary_text_in_a_document():
    assert example_from_row(MARKED, "document", {}, "x").texts == (Text(MARKED),)


@pytest.mark.parametrize("header", ["text_a,text_b,label\n", "Text,Text B,label\n", ""])
def test_pairs(tmp_path, header):
    path = written(tmp_path / "a.csv", f"{header}It rains,It is wet,1\nIt is dry,It is hot,1\n")
    assert read_table(path, task="pair") == [
        Example("1", (Text("It rains"), Text("It is wet")), (Instance("1"),)),
        Example("2", (Text("It is dry"), Text("It is hot")), (Instance("1"),)),
    ]


def test_adjacent_rows_of_one_text_merge_only_when_labelled(tmp_path):
    texts = ["<e1>Bo</e1> met Al", "Bo met <e1>Al</e1>", "Bo met <e1>Al</e1>", "<e1>Cy</e1> left"]
    path, notes = lines(tmp_path, *({"text": text, "label": "P"} for text in texts)), []
    first, second = read_table(path, task="entity", note=notes.append)
    assert [instance.spans for instance in first.instances] == [((0, 2),), ((7, 9),)]
    assert (first.id, second.id) == ("1", "4")
    assert notes == ["repeated rows, counted once: 1 (1)"]
    assert len(read_table(path, task="entity", labelled=False)) == 4


def test_srl(tmp_path):
    path = lines(
        tmp_path,
        {"text": "<e2>Bo</e2> <e1>said</e1> stop", "label": "ARG0"},
        {"text": "Bo <e1>said</e1> <e2>stop</e2>", "label": "ARG1"},
        {"text": "Bo said <e1>stop</e1>"},
    )
    [example] = read_table(path, task="srl")
    assert example.predicates == ((3, 7), (8, 12))
    assert example.instances == (
        Instance("ARG0", ((3, 7), (0, 2))),
        Instance("ARG1", ((3, 7), (8, 12))),
    )
    unlabelled = read_table(path, task="srl", labelled=False)[0]
    assert (unlabelled.instances, unlabelled.predicates) == ((), ((3, 7),))


def test_repeated_ids_are_made_unique_for_training(tmp_path):
    ids, notes = [7, 7.0, "7#2", "7"], []
    path = lines(tmp_path, *({"key": id, "text": "x", "label": 1} for id in ids))
    examples = read_table(path, id_column="key", note=notes.append)
    assert [example.id for example in examples] == ["7", "7#2", "7#2#2", "7#3"]
    assert "made unique: 3" in notes[0]
    with pytest.raises(TreewiseError, match="--id-column"):
        read_table(path, id_column="number")

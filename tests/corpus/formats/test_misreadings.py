"""Files that could be read without an error, and wrongly."""

import json
import re

import pytest
from support.exports import lines
from support.reading import read_own, shown
from support.tables import pairs, written

from treewise.common.errors import TreewiseError

PEOPLE = ["Marisol Vane", "Theodor", "Ingrid Halloran", "Bartholomew"]
# Each takes the text before a span and the text up to its end.
COUNTED = {
    "utf-16": lambda *heads: [len(head.encode("utf-16-le")) // 2 for head in heads],
    "bytes": lambda *heads: [len(head.encode()) for head in heads],
    "words": lambda *heads: [len(head.split()) for head in heads],
    "inclusive": lambda before, upto: [len(before), len(upto) - 1],
    "from-1": lambda before, upto: [len(before) + 1, len(upto)],
}


def counted_rows(counting, quoted=False):
    for name in PEOPLE:
        row = {"text": f"Yesterday 🙂 {name} telephoned Grünewald Shipping again", "label": "x"}
        for side, words in {"e1": name, "e2": "Grünewald Shipping"}.items():
            before = row["text"].partition(words)[0]
            start, end = COUNTED[counting](before, before + words)
            row |= {f"{side}_start": start, f"{side}_end": end} | ({side: words} if quoted else {})
        yield row


@pytest.mark.parametrize("counting", COUNTED)
def test_offsets_that_count_otherwise_are_refused_with_the_flag_or_realigned(tmp_path, counting):
    meant = [[("x", name, "Grünewald Shipping")] for name in PEOPLE]
    path = written(tmp_path / "a.jsonl", lines(counted_rows(counting)))
    with pytest.raises(TreewiseError, match=f"offsets cut words.* pass --offsets {counting}\\."):
        read_own(path, "relation")
    assert [*map(shown, read_own(path, "relation", offsets=counting)[0])] == meant
    examples, notes = read_own(written(path, lines(counted_rows(counting, True))), "relation")
    assert [*map(shown, examples)] == meant
    assert notes == ["rows whose offsets were realigned to the quoted text: 4 (1, 2, 3, 4)"]


def test_quoted_words_that_the_text_lacks_get_a_note(tmp_path):
    row = {"text": "NYC sleeps", "e1": "New York", "e1_start": 0, "e1_end": 3, "label": "x"}
    [example], [note] = read_own(written(tmp_path / "a.jsonl", lines([row])), "entity")
    assert (shown(example), "read by their offsets: 1" in note) == ([("x", "NYC")], True)


def test_a_few_spans_may_be_parts_of_words(tmp_path):
    rows = [
        {"text": "unhappy cats", "e1_start": 0, "e1_end": end, "label": "x"} for end in (7, 12, 2)
    ]
    [example], _ = read_own(written(tmp_path / "a.jsonl", lines(rows)), "entity")
    assert shown(example) == [("x", "unhappy"), ("x", "unhappy cats"), ("x", "un")]


def test_without_spaces_a_line_end_of_two_characters_leaves_the_choice_open(tmp_path):
    row = {
        "text": "标题\r\n小林住在南京市区",
        "e1_start": 3,
        "e1_end": 5,
        "e2_start": 7,
        "e2_end": 9,
    }
    path = written(tmp_path / "a.jsonl", lines([row | {"label": "住"}]))
    with pytest.raises(TreewiseError, match="--offsets lf"):
        read_own(path, "relation")
    assert shown(read_own(path, "relation", offsets="lf")[0][0]) == [("住", "小林", "南京")]


def test_of_repeated_words_the_nearest_whole_ones_are_taken_and_counted(tmp_path):
    text = "Ann rang Annex, and much later Ann joined Acme"
    path = written(
        tmp_path / "a.jsonl", lines([{"text": text, "e1": "Ann", "e2": "Acme", "label": "x"}])
    )
    [example], [note] = read_own(path, "relation")
    assert example.instances[0].spans == ((31, 34), (42, 46))
    assert re.search("more than once.*: 1 ", note)


def test_brat_goes_by_roles_and_keeps_sentences_whole(tmp_path):
    sentence = "Prof. A. Lund, of the U.K. office, hired Eva, e.g. in May."
    text = f"It rained. {sentence} Then it cleared."
    spans = [(text.index(name), text.index(name) + len(name), name) for name in ("Lund", "Eva")]
    entities = "".join(f"T{n}\tP {a} {b}\t{name}\n" for n, (a, b, name) in enumerate(spans, 1))
    written(tmp_path / "d.txt", text)
    written(tmp_path / "d.ann", f"{entities}R1\thired Arg2:T2 Arg1:T1\n")
    [example], _ = read_own(tmp_path, "relation")
    assert (example.texts[0].raw, shown(example)) == (sentence, [("hired", "Lund", "Eva")])


def labelled(path, labels):
    rows = ({"text": f"Text {n}", "label": label} for n, label in enumerate(labels))
    return written(path / "a.jsonl", lines(rows))


@pytest.mark.parametrize(
    ("labels", "complaint"),
    [
        ([-1, -1], "every label is -1"),
        (["sport", "sport#money"], "several labels, joined by #"),
        (["sport", "money", "sport|money"], "several labels, joined by |"),
        (["[0, 1]", "[1, 1]"], "several labels"),
        (["[0 1]", "[1 1]"], "several labels"),
        ([["a"], ["a", "b"]], "line 2: the row has several labels"),
        ([0.2, 1, 1.75, 2.4, 3, 4.8], "scores and not classes"),
        (["0,2", "1", "1,75", "2,4", "3", "4,8"], "scores and not classes"),
        (["sport", "money", "sport\nmoney"], "several labels"),
        ([-1, 0, 1, 2], "may be a class or mark a missing one"),
        ([-1, *[0, 1] * 20], "may be a class or mark a missing one"),
        (["spam", "-"], "no two classes are left"),
        ([f"title {n}" for n in range(20)], "a label of their own"),
    ],
)
def test_what_is_no_class_is_refused(tmp_path, labels, complaint):
    with pytest.raises(TreewiseError, match=re.escape(complaint)):
        read_own(labelled(tmp_path, labels))


@pytest.mark.parametrize(
    "labels",
    [
        ["-1", "1"],
        ["-1", "0", "1"],
        ["-2", "-1", "0", "1", "2"],
        ["+", "-", "0"],
        ["A#", "A", "B"],
        ["Food, drink", "Food"],
        ["0.5", "1", "1.5", "2", "2.5", "3"],
    ],
)
def test_classes_that_only_look_so_are_kept(tmp_path, labels):
    assert [label for _, label in pairs(read_own(labelled(tmp_path, labels))[0])] == labels


def test_exact_labels_overrule_the_doubt(tmp_path):
    examples, _ = read_own(labelled(tmp_path, ["a", "a#b"]), exact_labels=True)
    assert [label for _, label in pairs(examples)] == ["a", "a#b"]


def test_folders_of_splits_are_no_classes(tmp_path):
    for name in ("Train/yes/1.txt", "Train/no/2.txt", "dev/yes/3.txt"):
        written(tmp_path / name, name)
    with pytest.raises(TreewiseError, match=f"are splits.*--train {tmp_path}/Train"):
        read_own(tmp_path)
    assert {label for _, label in pairs(read_own(tmp_path / "Train")[0])} == {"yes", "no"}


@pytest.mark.parametrize(
    ("heads", "relations", "read"),
    [("012", "___", None), ("000", "___", None), ("___", "___", None), ("012", "abc", (-1, 0, 1))],
)
def test_placeholder_heads_are_no_trees(tmp_path, heads, relations, read):
    columns = enumerate(zip(("Go", "get", "it"), heads, relations, strict=True), 1)
    words = "".join(f"{n}\t{w}\t_\tX\t_\t_\t{h}\t{r}\t_\t_\n" for n, (w, h, r) in columns)
    [example], notes = read_own(written(tmp_path / "a.conllu", f"# label = a\n{words}"))
    assert example.texts[0].heads == read
    assert any("will be parsed" in note for note in notes) == (read is None)


def test_heads_that_count_from_0_are_named_so(tmp_path):
    spans = {"subj_start": 0, "subj_end": 0, "obj_start": 2, "obj_end": 2}
    record = {"token": ["A", "has", "b"], "relation": "x", "stanford_head": [2, 2, 2], **spans}
    with pytest.raises(TreewiseError, match="count from 0"):
        read_own(written(tmp_path / "a.json", json.dumps([record])), "relation")


def test_tacred_spans_that_all_end_late_are_refused_until_the_ends_are_named(tmp_path):
    spans = {"subj_start": 0, "subj_end": 1, "obj_start": 2, "obj_end": 3}
    record = {"token": ["Ann", "has", "tea", "now", "."], "relation": "x", **spans}
    path = written(tmp_path / "a.json", json.dumps([record] * 20))
    with pytest.raises(TreewiseError, match="ends=excluded"):
        read_own(path, "relation")
    assert shown(read_own(path, "relation", ends="excluded")[0][0]) == [("x", "Ann", "tea")]


@pytest.mark.parametrize(
    ("classes", "mark"),
    [("ab", "-"), ("ab", "?"), ("ab", "Unlabeled"), ("01", "#N/A"), ("012", "-1"), ("ab", "-1")],
)
def test_rows_without_a_label_are_left_out_and_counted(tmp_path, classes, mark):
    path = labelled(tmp_path, [classes[0], mark, *classes * 5])
    examples, notes = read_own(path)
    assert [label for _, label in pairs(examples)] == [classes[0], *classes * 5]
    assert notes == [f"left out, rows with {mark!r} for a label: 1 (2)"]
    assert pairs(read_own(path, exact_labels=True)[0])[1] == ("Text 1", mark)

"""Files as public corpora, annotation tools and pandas shape them."""

import json
import tempfile
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from spacy import blank
from spacy.tokens import DocBin
from support.exports import REVIEWS, lines, studio_task
from support.reading import read_own, shown
from support.tables import pairs, workbook, written

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import example_from_row

FRAME = pd.DataFrame(REVIEWS, columns=["text", "label"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", '0\t" <e1> Orla </e1> left <e2> Pine Bank </e2> today "\nper:left/quit(e1,e2)\n'),
        ("a.txt", '0\t"< e1 >Orla</ e1 > left < e2 >Pine Bank< /e2 > today"\nper:left/quit(e1,e2)'),
        ("a.tsv", "text\tlabel\n<< Orla >> left [[ Pine Bank ]] today\tper:left/quit(e1,e2)"),
        ("a.tsv", "text\tlabel\n[E1]Orla[/E1] left [E2]Pine Bank[/E2] today\tper:left/quit(e1,e2)"),
    ],
)
def test_other_marks(tmp_path, name, content):
    [example], _ = read_own(path := written(tmp_path / name, content), "relation")
    assert example.texts[0].raw == "Orla left Pine Bank today"
    assert shown(example) == [("per:left/quit(e1,e2)", "Orla", "Pine Bank")]
    assert shown(read_own(path, "relation", labelled=False)[0][0]) == [(None, "Orla", "Pine Bank")]


def test_brackets_are_prose_where_the_spans_are_given_otherwise():
    row = {"text": "See [[Home]] for <<tea>>", "e1": "See"}
    assert example_from_row(row, "entity", {}, "1").texts[0].raw == row["text"]


def test_aspects_with_a_placeholder(tmp_path):
    content = (
        "The $T$ is dim, the keys fine\nscreen\n-1\nThe screen is dim, the $T$ fine\nkeys\n1\n"
    )
    [example], _ = read_own(path := written(tmp_path / "a.seg", content), "entity")
    assert example.texts[0].raw == "The screen is dim, the keys fine"
    assert shown(example) == [("-1", "screen"), ("1", "keys")]
    with pytest.raises(TreewiseError, match="--task entity"):
        read_own(path)
    with pytest.raises(TreewiseError, match="line 4: this sentence lacks"):
        read_own(written(path, content.replace("the $T$", "the keys")), "entity")


@pytest.mark.parametrize(
    ("own", "ids"), [([None] * 3, "abc"), (["7", "7", "8"], "abc"), (["x", "y", "z"], "xyz")]
)
def test_records_keyed_by_id(tmp_path, own, ids):
    records = {
        key: {"sentence": text, "polarity": label} | ({"id": id} if id else {})
        for key, id, (text, label) in zip("abc", own, REVIEWS, strict=True)
    }
    examples, _ = read_own(written(tmp_path / "a.json", json.dumps(records)))
    assert (pairs(examples), [example.id for example in examples]) == (REVIEWS, [*ids])


def test_a_folder_of_shards_is_one_table_and_any_other_tables_are_refused(tmp_path):
    written(tmp_path / "README.md", "About")
    written(tmp_path / "data/_SUCCESS", "")
    FRAME[:2].to_parquet(tmp_path / "data/train-00000-of-00002-4f1c09ab7d.parquet")
    FRAME[2:].to_parquet(tmp_path / "data/train-00001-of-00002-b83e5d10aa.parquet")
    examples, _ = read_own(tmp_path)
    assert (pairs(examples), len({example.id for example in examples})) == (REVIEWS, 3)
    FRAME.to_parquet(tmp_path / "data/test-00000-of-00001.parquet")
    with pytest.raises(TreewiseError, match="not numbered shards of one"):
        read_own(tmp_path)
    FRAME.to_parquet(written(tmp_path / "more/train.parquet", ""))
    with pytest.raises(TreewiseError, match="hold tables, and are no classes"):
        read_own(tmp_path)


def test_a_zip_of_one_table(tmp_path):
    FRAME.to_csv(tmp_path / "a.csv.zip", index=False)
    assert pairs(read_own(tmp_path / "a.csv.zip")[0]) == REVIEWS


def test_a_strict_workbook(tmp_path):
    source = workbook(tmp_path / "a.xlsx", data=[("text", "label"), *REVIEWS])
    usual, strict = b"schemas.openxmlformats.org/%s/2006/", b"purl.oclc.org/ooxml/%s/"
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            for part in (b"spreadsheetml", b"officeDocument"):
                content = content.replace(usual % part, strict % part)
            new.writestr(name, content)
    assert pairs(read_own(tmp_path / "b.xlsx")[0]) == REVIEWS


def test_a_sheets_rows_keep_their_numbers(tmp_path):
    path = workbook(tmp_path / "a.xlsx", data=[(), ("text", "label"), (), ("Fine", None)])
    with pytest.raises(TreewiseError, match="line 4: the label is missing"):
        read_own(path)


MIN = {"annotator": 1, "annotation_id": 5, "text": "Book a cab"}
TAXONOMY = {"taxonomy": [["travel", "cab"]]}
SPAN = {"start": 7, "end": 10, "text": "cab", "labels": ["THING"]}


@pytest.mark.parametrize(
    ("record", "task", "expected"),
    [
        ({"text": "Book a cab", "cats": ["book"], "entities": []}, "document", ("book",)),
        ({"text": "Book a cab", "cats": [], "entities": [[7, 10, "X"]]}, "entity", ("X", "cab")),
        (studio_task("Book a cab", {"value": TAXONOMY}), "document", ("travel > cab",)),
        (MIN | {"label": [TAXONOMY]}, "document", ("travel > cab",)),
        (MIN | {"sentiment": "good"}, "document", ("good",)),
        (MIN | {"ner": [SPAN]}, "entity", ("THING", "cab")),
    ],
)
def test_intents_taxonomies_and_json_min(tmp_path, record, task, expected):
    [example], _ = read_own(written(tmp_path / "a.json", json.dumps([record])), task)
    assert shown(example) == [expected]


def test_json_min_has_no_relations(tmp_path):
    with pytest.raises(TreewiseError, match="JSON-MIN leaves the relations out"):
        read_own(written(tmp_path / "a.json", json.dumps([MIN | {"label": [SPAN]}])), "relation")


def test_a_docbins_span_groups(tmp_path):
    doc = blank("en")("🙂 Book a cab")
    doc.spans["sc"] = [doc.char_span(2, 12, "ORDER"), doc.char_span(9, 12, "THING")]
    DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    [example], _ = read_own(tmp_path / "a.spacy", "entity")
    assert shown(example) == [("ORDER", "Book a cab"), ("THING", "cab")]


def test_a_relation_between_events_joins_their_triggers(tmp_path):
    written(tmp_path / "d.txt", "It rained and we left.")
    standoff = "T1\tRain 3 9\trained\nT2\tGo 17 21\tleft\nE1\tRain:T1\nE2\tGo:T2 Why:E1\n"
    written(tmp_path / "d.ann", f"{standoff}R1\tcauses Arg1:E1 Arg2:E2\n")
    assert shown(read_own(tmp_path, "relation")[0][0]) == [("causes", "rained", "left")]


def test_a_frames_index_is_its_id_unless_a_column_is():
    def ids(frame):
        return [example.id for example in read_own(frame)[0]]

    assert ids(FRAME) == ["0", "1", "2"]
    assert ids(FRAME.set_axis([40, 7, 19])) == ["40", "7", "19"]
    assert ids(FRAME.assign(ID=["p", "q", "r"])) == ["p", "q", "r"]


COLUMNS = {
    "remark": ["The room was warm", "A broken lift", "What a view", "Far too loud"],
    "verdict": ["good", "bad", "good", "bad"],
    "link": [f"https://example.org/reviews/of/the/hotel/by/its/guests/{n}" for n in range(4)],
}


@pytest.mark.parametrize(
    ("kept", "options", "advice"),
    [
        (["remark", "verdict", "link"], {}, "--text-column remark"),
        (["remark", "verdict", "link"], {"text_column": "remark"}, "--label-column verdict"),
        (["remark", "link"], {"text_column": "remark"}, "--label-column NAME"),
        (["verdict", "link"], {}, "--text-column NAME"),
    ],
)
def test_a_column_is_suggested_by_its_content(tmp_path, kept, options, advice):
    frame = pd.DataFrame(COLUMNS)[kept]
    for path in (
        written(tmp_path / "a.csv", frame.to_csv(index=False)),
        written(tmp_path / "a.jsonl", lines(frame.to_dict("records"))),
    ):
        with pytest.raises(TreewiseError, match=f"as in {advice}\\."):
            read_own(path, **options)
    keyword, name = advice[2:].replace("-", "_").split()
    with pytest.raises(TreewiseError, match=f"as in {keyword}='{name}'\\.$"):
        read_own(frame, **options)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_temporary_folder_is_named(monkeypatch):
    usual = Path.open
    monkeypatch.setattr(Path, "open", lambda _, mode: usual(Path("/dev/full"), mode))
    with pytest.raises(TreewiseError, match=f"folder {tempfile.gettempdir()} has no room.*TMPDIR"):
        read_own(FRAME)

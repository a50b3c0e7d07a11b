import json
import re
import tracemalloc
import zipfile

import pyarrow
import pytest
from pyarrow import parquet
from support.tables import pairs, read_table, stream_table, workbook, written

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import describe

ROWS = [("Café, fine", "1"), ("NA", "0")]
RECORDS = [{"text": "Café, fine", "label": 1}, {"Label": 0.0, "TEXT": "NA", "more": [1]}]
LINES = "".join(json.dumps(record) + "\r\n\n" for record in RECORDS)
COLUMNS = {"text": ["Café, fine", "NA"], "label": [1.0, 0.0]}
SHEET = [("text", "label"), ("Café, fine", 1), ("NA", "0")]


def parquet_file(path, columns):
    parquet.write_table(pyarrow.table(columns), path)
    return path


@pytest.mark.parametrize("suffix", ["json", "jsonl", "txt"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2, ensure_ascii=False),
        json.dumps({"version": 2, "data": RECORDS}),
        json.dumps(COLUMNS),
        json.dumps({name: dict(enumerate(column)) for name, column in COLUMNS.items()}),
        json.dumps({"columns": SHEET[0], "index": [0, 1], "data": SHEET[1:]}),
    ],
    ids=["lines", "array", "indented", "wrapped", "lists", "pandas", "split"],
)
def test_json_in_its_usual_shapes(tmp_path, content, suffix):
    assert pairs(read_table(written(tmp_path / f"a.{suffix}", content, "utf-8-sig"))) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINES + "{oops\n", "line 5: this is not valid JSON"),
        ("a.jsonl", LINES + '{"text": "x"}', "line 5: the label is missing"),
        ("a.jsonl", LINES + '{"text": ["x"], "label": 1}', "line 5: the text is .*not a string"),
        ("a.jsonl", LINES + '{"text": "\\ud83d", "label": 1}', "line 5: .*half of a Unicode"),
        ("a.jsonl", '{"body": "x", "label": 1}', "--text-column"),
        ("a.json", '[\n{"text": "x",\n"label": 1},\n\n 7]', "line 5: the row is no JSON object"),
        ("a.json", '[{"text": "x", "label": 1}, {"label": NaN}]', "row 2: the text is missing"),
        ("a.json", '[\n{"text": "x", "label": 1},\n]', "line [23]: this is not valid JSON"),
        ("a.json", "[" * 100_000, "too deeply nested"),
        ("a.parquet", b"PAR1 cut", "damaged"),
        ("a.xlsx", b"PK\x03\x04 cut", "damaged"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it again as .xlsx"),
    ],
    ids=lambda value: value[-20:],
)
def test_broken_files_are_named(tmp_path, name, content, message):
    with pytest.raises(TreewiseError, match=f"{name}.*{message}"):
        read_table(written(tmp_path / name, content))


def test_booleans_are_the_same_label_everywhere(tmp_path):
    paths = [
        written(tmp_path / "a.csv", "text,label\nx,TRUE\n"),
        written(tmp_path / "a.jsonl", '{"text": "x", "label": true}'),
        workbook(tmp_path / "a.xlsx", data=[("text", "label"), ("x", True)]),
        parquet_file(tmp_path / "a.parquet", {"text": ["x"], "label": [True]}),
    ]
    examples = read_table(*paths)
    assert pairs(examples) == [("x", "true")] * 4
    assert [example.id for example in examples] == [f"{path.name}:1" for path in paths]


def test_parquet(tmp_path):
    assert pairs(read_table(parquet_file(tmp_path / "a.parquet", COLUMNS))) == ROWS
    with pytest.raises(TreewiseError, match="row 2: the label is missing"):
        read_table(parquet_file(tmp_path / "a.parquet", COLUMNS | {"label": [1, None]}))


def test_the_sheet_with_the_columns_is_found(tmp_path):
    data = [("Reviews",), (), *((None, *row) for row in SHEET)]
    path = workbook(tmp_path / "a.xlsx", notes=[("About",)], data=data)
    assert pairs(read_table(path)) == ROWS
    assert describe(path, "document", {}).sheet == "data"


def test_of_two_sheets_one_must_be_chosen(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=SHEET[:2], June=SHEET)
    for options in ({}, {"sheet": "July"}):
        with pytest.raises(TreewiseError, match="--sheet: 'May', 'June'"):
            read_table(path, **options)
    assert pairs(read_table(path, sheet="june")) == pairs(read_table(path, sheet=2)) == ROWS


@pytest.mark.parametrize("cell", ["#N/A", "=1+1"])
def test_a_cell_without_a_value_is_a_broken_row(tmp_path, cell):
    with pytest.raises(TreewiseError, match="line 4: the label is missing"):
        read_table(workbook(tmp_path / "a.xlsx", data=[*SHEET, ("x", cell)]))


def test_a_formula_gives_its_stored_result(tmp_path):
    source = workbook(tmp_path / "a.xlsx", data=[*SHEET, ("x", "=1+1"), ("y", 3)])
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>2</v>", old.read(name)))
    assert pairs(read_table(tmp_path / "b.xlsx")) == [*ROWS, ("x", "2"), ("y", "3")]


def test_a_folder_per_class(tmp_path):
    files = [
        written(tmp_path / "0" / "b.txt", "NA\r\n", "utf-16"),
        written(tmp_path / "1" / "old" / "a.txt", "Café, fine"),
    ]
    written(tmp_path / "1" / ".DS_Store", b"\0")
    written(tmp_path / "README", "About")
    notes = []
    examples = read_table(tmp_path, note=notes.append)
    assert pairs(examples) == ROWS[::-1]
    assert [example.id for example in examples] == ["0/b.txt", "1/old/a.txt"]
    assert "README" in notes[0]
    assert read_table(*files) == examples
    with pytest.raises(TreewiseError, match=r"c\.txt: the text is missing"):
        read_table(written(tmp_path / "0" / "c.txt", "").parent.parent)


def test_tables_in_several_folders_are_no_classes(tmp_path):
    files = [written(tmp_path / name / "a.txt", "text\tlabel\nx\t1\n") for name in "ab"]
    assert pairs(read_table(*files)) == [("x", "1")] * 2


def test_plain_text_is_a_text_a_line(tmp_path):
    lines = ['"Yes, well', "text, label", "{sic} [1]"]
    path = written(tmp_path / "a.txt", "\r\n\r\n".join(lines))
    assert pairs(read_table(path, labelled=False)) == [(line, None) for line in lines]


@pytest.mark.parametrize(
    "content",
    [LINES, "Café, fine\nNA\n", "text\nCafé, fine\nNA", "text;label\nCafé, fine;1\nNA;\n"],
)
def test_a_file_without_a_suffix_is_known_by_its_content(tmp_path, content):
    path = tmp_path / "piped"
    path.write_bytes(content.encode("utf-16"))
    assert describe(path, "document", {"labelled": False}).encoding == "utf-16"
    assert pairs(read_table(path, labelled=False)) == [(text, None) for text, _ in ROWS]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TreewiseError, match=r"gone\.csv: the file cannot be read"):
        read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("a.csv", "id,text\n", "1,{}\n"),
        ("a.tsv", "id\ttext\n", '1\t"{}\n'),
        ("a.jsonl", "", '{{"text": "{}"}}\n'),
        ("a.txt", "", "{}\n"),
    ],
)
@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(tmp_path, name, header, row):
    def peak(rows):
        path = written(tmp_path / name, header + row.format("word " * 1000) * rows)
        tracemalloc.start()
        try:
            assert sum(1 for _ in stream_table(path, labelled=False)) == rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2500) < peak(500) + 2_000_000  # the file grows by 10 MB

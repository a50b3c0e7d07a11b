import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tables import pairs, read_table, written

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import Layout, describe

ROWS = [
    ("Good, very good", "yes"),
    ('The café was "bad"', "no"),
    ("NA", "None"),
    ("Slow; loud and dull", "no"),
    ("Worth the trip", "yes"),
]


def table(rows=ROWS, header=("text", "label"), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows([header] * bool(header) + rows)
    return out.getvalue()


CLEAN = table()
SAME = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "latin-1": CLEAN.encode("latin-1"),
    "crlf": table(lineterminator="\r\n"),
    "cr": table(lineterminator="\r"),
    "semicolons": table(delimiter=";"),
    "pipes": table(delimiter="|"),
    "tabs": table(delimiter="\t"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "all quoted tabs": table(quoting=csv.QUOTE_ALL, delimiter="\t"),
    "bare tabs": "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in ROWS),
    "spaces": "label, text\n"
    + table([r[::-1] for r in ROWS], None).replace(",", ", ", 2).replace("Good,  ", "Good, "),
    "header case": table(header=(" Text", "LABEL ")),
    "blank rows": CLEAN.replace("yes\n", "yes\n\n , \n,\n"),
    "title": "Reviews, May\n\n" + CLEAN,
    "sep line": "sep=;\n" + table(delimiter=";"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "index column": table([(i, *row) for i, row in enumerate(ROWS)], ("", "text", "label")),
    "concatenated": table(ROWS[:2]) + "\ufeff" + table(ROWS[2:]),
    "decomposed": CLEAN.replace("é", "e\u0301").replace(" very", "\xa0very"),
    "no header": table(header=None),
    "no header, label first": table([row[::-1] for row in ROWS], None, delimiter="\t"),
}


@pytest.mark.parametrize("suffix", ["csv", "TSV", "txt"])
@pytest.mark.parametrize("variant", SAME)
def test_a_variant_reads_as_the_clean_file(tmp_path, variant, suffix):
    examples = read_table(written(tmp_path / f"a.{suffix}", SAME[variant]))
    assert pairs(examples) == ROWS
    assert [example.id for example in examples] == list("12345")


@given(
    st.lists(st.text('ab ,;\t"\n|', min_size=1).map(lambda text: f"x{text}x"), min_size=1),
    st.sampled_from(",;\t"),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, texts, separator):
    rows = [(text, "a") for text in texts]
    path = written(tmp_path_factory.getbasetemp() / "any.csv", table(rows, delimiter=separator))
    assert pairs(read_table(path)) == rows


def test_chinese_in_gb18030(tmp_path):
    path = written(tmp_path / "a.csv", "text,label\n这个电影很好看,正面\n", "gb18030")
    assert pairs(read_table(path)) == [("这个电影很好看", "正面")]


@pytest.mark.parametrize(
    "texts", [['"Great" he said'], ['"Opens', "middle", 'closes"'], ['"Whole"'], ['"A, b"', '5" x']]
)
def test_bare_quotes_in_a_tsv_stay(tmp_path, texts):
    content = "text\tlabel\n" + "plain\ta\n" * 300 + "".join(f"{text}\ta\n" for text in texts)
    assert pairs(read_table(written(tmp_path / "a.tsv", content)))[300:] == [
        (t, "a") for t in texts
    ]


@pytest.mark.parametrize(
    ("content", "message", "options", "first"),
    [
        ("remark,label\nFine,a\n", "--text-column remark", {"text_column": "Remark"}, "Fine"),
        ("text,stars\nFine,a\n", "'stars'.*--label-column", {"label_column": 2}, "Fine"),
        ("text,Text,label\nx,Fine,a\n", "--text-column", {"text_column": "Text"}, "Fine"),
        ("Fine day,a\nPoor day,b\n", "--no-header", {"header": False}, "Fine day"),
        (
            "0,1\nFine day,1\nPoor day,0\n",
            "--text-column",
            {"header": True, "text_column": "0", "label_column": "1"},
            "Fine day",
        ),
        (
            "7,Fine,a\n8,Poor,a\n",
            "--text-column 2.*no header",
            {"header": False, "text_column": 2, "label_column": 3},
            "Fine",
        ),
        ('text\tlabel\n"Yes, I"\ta\n', "line 2.*--no-quoting", {"quoting": True}, "Yes, I"),
        ('text,label\n"Yes" I,a\n', "line 2.*--no-quoting", {"quoting": False}, '"Yes" I'),
        ("text,label\nx,Good\ny,good.\n", "line 3.*--exact-labels", {"exact_labels": True}, "x"),
        ("text:label\nFine:a\n", "--separator", {"separator": ":"}, "Fine"),
    ],
)
def test_an_unclear_file_names_the_flag_that_settles_it(tmp_path, content, message, options, first):
    path = written(tmp_path / "a.csv", content)
    with pytest.raises(TreewiseError, match=message):
        read_table(path)
    assert pairs(read_table(path, **options))[0][0] == first


def test_numbered_columns_do_not_guess_at_a_header(tmp_path):
    path = written(tmp_path / "a.csv", "7,Fine,a\n8,Poor,b\n")
    with pytest.raises(TreewiseError, match="--header or --no-header"):
        read_table(path, text_column=2, label_column=3)


@pytest.mark.parametrize(
    "row", ["a,b,c", "alone", ",a", "x,", '"open,a', "x" * 200_000 + ",a"], ids=lambda row: row[:8]
)
def test_a_broken_row_stops_the_run_or_is_listed(tmp_path, row):
    path = written(
        tmp_path / "a.csv", f'text,label\n"two\nlines",a\n{row}\nnext,b\n"last, one",a\n'
    )
    with pytest.raises(TreewiseError, match="--skip-bad-rows") as caught:
        read_table(path)
    assert (caught.value.file, caught.value.line) == (str(path), 4)
    notes = []
    examples = read_table(path, skip_bad_rows=True, note=notes.append)
    assert pairs(examples) == [("two\nlines", "a"), ("next", "b"), ("last, one", "a")]
    assert [note.startswith(f"skipped {path}, line 4") for note in notes] == [True]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "empty"), ("text,label\n", "no rows"), ("text,label\nx,\n", "all 1")],
)
def test_a_file_without_data_is_refused(tmp_path, content, cause):
    with pytest.raises(TreewiseError, match=cause):
        read_table(written(tmp_path / "a.csv", content), skip_bad_rows=True)


def test_one_column_keeps_its_commas(tmp_path):
    path = written(tmp_path / "a.csv", 'text\nYes, really\n"No, never"\n')
    assert pairs(read_table(path, labelled=False)) == [("Yes, really", None), ("No, never", None)]


def test_a_value_named_like_a_column_is_no_header(tmp_path):
    path = written(tmp_path / "a.csv", "message,medium\nHello,call\nBye,text\nHi,call\n")
    with pytest.raises(TreewiseError, match="--text-column"):
        read_table(path, labelled=False)


def test_the_layout_and_a_skipped_title_are_reported(tmp_path):
    path, notes = written(tmp_path / "a.csv", "May\nID;Text;label;by\n7;x;a;me\n", "utf-16"), []
    used = {"text": "Text", "label": "label", "id": "ID"}
    assert describe(path, "document", {}) == Layout(
        "CSV", "utf-16", ";", True, None, True, ("ID", "Text", "label", "by"), used
    )
    assert read_table(path, note=notes.append)[0].id == "7"
    assert "header is on line 2" in notes[0]


def test_an_example_above_the_header_is_not_taken_for_a_title(tmp_path):
    path = written(tmp_path / "a.csv", table(ROWS[:1], None) + CLEAN)
    with pytest.raises(TreewiseError, match="line 1: this row is an example"):
        read_table(path)


def test_columns_without_a_header_are_suggested_by_number(tmp_path):
    rows = [(f"This is remark {'abcd'[n]}", "xy"[n % 2], "pq"[n // 2]) for n in range(4)]
    path = written(tmp_path / "a.tsv", table(rows, None, delimiter="\t"))
    with pytest.raises(TreewiseError, match=r"--text-column 1\. The file seems to have no header"):
        read_table(path)
    with pytest.raises(TreewiseError, match=r"--label-column NAME\. Of these, '2', '3' hold"):
        read_table(path, text_column=1)
    assert pairs(read_table(path, text_column=1, label_column=2)) == [row[:2] for row in rows]


@pytest.mark.parametrize("separator", ",;|\t")
def test_the_separator_of_a_table_without_a_header_is_found_despite_a_broken_row(
    tmp_path, separator
):
    content = table(ROWS[:2], None, delimiter=separator) + "oops\n"
    path = written(tmp_path / "a.txt", content + table(ROWS[2:], None, delimiter=separator))
    assert pairs(read_table(path, skip_bad_rows=True)) == ROWS

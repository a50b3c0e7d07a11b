import csv
import io
import shutil
import subprocess
from html import escape

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from treewise.reporting.render import to_csv, to_latex, to_markdown
from treewise.reporting.safe_csv import write_csv
from treewise.reporting.table import Number, Table

AWKWARD = r"[x] \input{no} 5% a_b #1 & $2 ~ ^ <i> | *s* --flag"


@given(st.text("ab1 _*`[]()<>|&;~$#!\\-+.=", min_size=1, max_size=12).filter(str.strip))
def test_markdown_shows_any_text_as_it_is(text):
    page = MarkdownIt().enable(["table", "strikethrough"])
    html = page.render(to_markdown(Table("t", text, [{"A": text, "B": 1}], [text])))
    shown = escape(" ".join(text.split()))
    for tag in ("h2", "td", "li"):
        assert f">{shown}</{tag}>" in html


def test_csv_disarms_formulas_and_keeps_numbers(tmp_path):
    texts = ["=1+1", "+a", "-a", "@a", "\ta", " =a", "a\r=b", 'a,"b"\n', "NA"]
    frame = pd.DataFrame({"=head": texts, "number": [-1.5] * 8 + [np.nan], "count": -2})
    write_csv(tmp_path / "t.csv", frame)
    with (tmp_path / "t.csv").open(newline="") as stream:
        head, *rows = csv.reader(stream)
    assert head[0] == "'=head"
    assert [row[0] for row in rows] == [f"'{text}" for text in texts[:6]] + texts[6:]
    assert [rows[0][1:], rows[-1][1:]] == [["-1.5", "-2"], ["", "-2"]]


def test_a_tables_csv_has_plain_numbers_and_its_notes():
    row = {"F1": Number(80.25, spread=0.5), "Gain": Number(-1, "+.1f", interval=(-2, 0)), "X": None}
    [found] = csv.DictReader(io.StringIO(to_csv(Table("t", "Title", [row], ["Synthetic."]))))
    assert found.pop("Notes") == "Title. Synthetic."
    assert {name: float(value) for name, value in found.items()} == {
        "F1": 80.25,
        "F1 SD": 0.5,
        "Gain": -1,
        "Gain low": -2,
        "Gain high": 0,
    }


def test_a_tiny_loss_is_not_a_negative_zero():
    assert str(Number(-0.001, "+.1f", interval=(-1.26, 1.2))) == "+0.0 (-1.3, +1.2)"


@pytest.mark.parametrize(
    ("interval", "text"),
    [
        ((-0.04, 0.54), "(-0.0, +0.5)"),
        ((0.04, 0.54), "(+0.0, +0.5)"),
        ((-0.54, -0.04), "(-0.5, -0.0)"),
    ],
)
def test_an_interval_shows_whether_it_covers_zero(interval, text):
    assert str(Number(sum(interval) / 2, "+.1f", interval=interval)).endswith(text)


@pytest.mark.parametrize("length", [0, 2, 80])
@pytest.mark.slow
def test_latex_compiles_whatever_the_text(tmp_path, length, require):
    require(shutil.which("pdflatex"), "needs pdflatex")
    rows = [{f"{AWKWARD}\n[b]": AWKWARD, "*": Number(1, spread=2)}] * length
    (tmp_path / "main.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}"
        f"\n{to_latex(Table('t', AWKWARD, rows, [AWKWARD]))}\\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "main.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_latex_escapes_its_special_characters():
    latex = to_latex(Table("t", "T", [{"A": r"[\x] 5% a_b --c"}]))
    assert r"{[}\textbackslash{}x{]} 5\% a\_b -{}-c \\" in latex

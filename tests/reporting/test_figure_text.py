"""Users' words in figures."""

import pandas as pd
import pytest
from matplotlib import font_manager

from treewise.corpus.records import Example, Instance, Text
from treewise.papers.figures.only_sch import marked_text
from treewise.reporting.figures import canvas, fonts


def warning_of(text, stem):
    with canvas.house_style():
        figure = canvas.new_figure(1)
        canvas.name_rows(figure.subplots(), [canvas.label_text(text)])
        return canvas.save(canvas.Plot(text, figure, pd.DataFrame({"label": [text]}), []), stem)


def test_markup_stays_text(tmp_path):
    assert warning_of("=$\\frac{ -- $ <b>&\x01", tmp_path / "a.b") == ""
    assert "\n'=$" in (tmp_path / "a.b.csv").read_text()


def test_chinese_is_drawn_with_an_installed_font(tmp_path, require):
    require(any("CJK" in path for path in font_manager.findSystemFonts()), "needs fonts-noto-cjk")
    assert warning_of("故宫", tmp_path / "f") == ""
    assert b"LastResort" not in (tmp_path / "f.pdf").read_bytes()


def test_a_missing_font_is_named_on_the_figure(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "cjk_family", lambda: None)
    assert "fonts-noto-cjk" in warning_of("故宫", tmp_path / "f")
    assert warning_of("Gugong", tmp_path / "f") == ""


@pytest.mark.parametrize(
    ("raw", "spans", "expected"),
    [
        ("ab cd", ((3, 5), (0, 2)), "<e2>ab</e2> <e1>cd</e1>"),
        ("abcd", ((0, 2), (2, 4)), "<e1>ab</e1><e2>cd</e2>"),
        ("abcd", ((0, 2), (0, 4)), "<e2><e1>ab</e1>cd</e2>"),
        ("x" * 90 + "ab", ((90, 91), (91, 92)), f"…{'x' * 80}<e1>a</e1><e2>b</e2>"),
    ],
)
def test_entities_are_marked_in_the_text(raw, spans, expected):
    assert marked_text(Example("x", (Text(raw),), (Instance("r", spans),))) == expected

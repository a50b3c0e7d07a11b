"""Users' words in figures."""

from xml.etree import ElementTree

import pandas as pd
import pytest
from matplotlib import font_manager

from treewise.corpus.records import Example, Instance, Text
from treewise.reporting.figures import canvas, fonts
from treewise.reporting.figures.examples import marked_text


def notes_of(text, stem):
    with canvas.house_style():
        figure = canvas.new_figure(1)
        canvas.name_rows(figure.subplots(), [canvas.label_text(text)])
        return canvas.save(canvas.Plot(figure, pd.DataFrame({"label": [text]}), []), text, stem)


def test_markup_stays_text(tmp_path):
    assert notes_of("=$\\frac{ -- $ <b>&\x01", tmp_path / "a.b") == []
    ElementTree.parse(tmp_path / "a.b.svg")
    assert "\n'=$" in (tmp_path / "a.b.csv").read_text()


def test_chinese_is_drawn_with_an_installed_font(tmp_path, require):
    require(any("CJK" in path for path in font_manager.findSystemFonts()), "needs fonts-noto-cjk")
    assert notes_of("故宫", tmp_path / "f") == []
    assert "LastResort" not in (tmp_path / "f.svg").read_text()


def test_a_missing_font_is_named_on_the_figure(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "cjk_family", lambda: None)
    [note] = notes_of("故宫", tmp_path / "f")
    assert "fonts-noto-cjk" in note
    assert "A font is missing" in (tmp_path / "f.svg").read_text()
    assert notes_of("Gugong", tmp_path / "f") == []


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

"""Damaged texts are repaired, and their spans stay on their words."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.exports import lines
from support.reading import read_own, shown
from support.tables import pairs, written

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import example_from_row

DAMAGES = {
    "escaped": html.escape,
    "escaped twice": lambda text: html.escape(html.escape(text)),
    "numbered": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    "read as Latin-1": lambda text: text.encode().decode("latin-1"),
    "read as Mac Roman": lambda text: text.encode().decode("mac_roman"),
    "cp1252 read as Latin-1": lambda text: text.encode("cp1252").decode("latin-1"),
}
PIECES = ["Smith & Söhne’s ", "crème brûlée", " wasn’t <b>cheap</b>"]


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("given_by", ["marks", "offsets", "words"])
def test_a_span_follows_its_words(tmp_path, damage, given_by):
    before, words, after = map(DAMAGES[damage], PIECES)
    row = {"text": before + words + after, "label": "good"} | {
        "marks": {"text": f"{before}<e1>{words}</e1>{after}"},
        "offsets": {"e1_start": len(before), "e1_end": len(before + words)},
        "words": {"e1": PIECES[1]},
    }[given_by]
    [example], [note] = read_own(written(tmp_path / "a.jsonl", lines([row])), "entity")
    assert (example.texts[0].raw, shown(example)) == ("".join(PIECES), [("good", PIECES[1])])
    assert note.startswith("repaired texts") and note.endswith(": 1 (1)")


WORDS = st.lists(st.sampled_from(["tea", "&amp;", "<br />", "<p>", "cafÃ©", "&#233;t&#233;"]))


@given(WORDS, WORDS)
def test_whatever_surrounds_a_span_it_keeps_its_words(before, after):
    text = " ".join([*before, "<e1>green tea</e1>", *after])
    assert shown(example_from_row(text, "entity", {}, "1")) == [(None, "green tea")]


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        ('<p class="a">One.</p><P>Two.<BR/>Three.</P>', "One.\nTwo.\nThree."),
        ("if a <p and q> b, <pre>AT&T</pre> “so” ?a=1&copy=2", None),
        ("他说：“好（很好）！” 👨‍👩‍👧 NÃO", None),
    ],
)
def test_only_breaks_and_damage_are_changed(tmp_path, stored, read):
    rows = [{"text_a": stored, "text_b": stored, "label": "x"}]
    [example], notes = read_own(written(tmp_path / "a.jsonl", lines(rows)), "pair")
    assert [text.raw for text in example.texts] == [read or stored] * 2
    assert bool(notes) == bool(read)


def test_a_corpus_format_is_repaired_too_unless_it_has_its_words(tmp_path):
    record = '1\t"R&amp;D made the <e1>cafÃ©</e1> a <e2>lab</e2>."\nOther\n'
    [example], [_] = read_own(written(tmp_path / "a.txt", record), "relation")
    assert example.texts[0].raw == "R&D made the café a lab."
    assert shown(example) == [("Other", "café", "lab")]
    assert pairs(read_own(written(tmp_path / "b.txt", "(3 (2 &amp;) (4 x))"))[0])[0][0] == "&amp; x"


@pytest.mark.parametrize(
    ("task", "row", "complaint"),
    [
        ("document", {"text": "<br>"}, "only markup"),
        (
            "entity",
            {"text": "Tom &amp; Joe sang", "e1_start": 10, "e1_end": 14},
            "as it was marked",
        ),
        ("entity", {"text": "Tom &amp; Jo", "e1_start": 0, "e1_end": 6}, "inside an escape"),
        ("entity", {"text": "😀😀北京很冷啊", "e1_start": 4, "e1_end": 6}, "--offsets utf-16"),
        ("entity", {"text": "Good tea", "e1": "milk", "e1_start": 2, "e1_end": 6}, "cut a word"),
        ("entity", {"text": "Good tea, bad tea", "e1": "tea"}, "more than once"),
        (
            "relation",
            {"text": "* Annabel met Robert", "e1_start": 0, "e1_end": 7}
            | {"e2_start": 12, "e2_end": 18},
            "both spans cut words",
        ),
    ],
)
def test_a_span_that_cannot_be_placed_is_refused(tmp_path, task, row, complaint):
    with pytest.raises(TreewiseError, match=f"row 1: .*{complaint}"):
        read_own(written(tmp_path / "a.jsonl", lines([row | {"label": "x"}])), task)

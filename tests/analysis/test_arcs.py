from dataclasses import replace

import numpy as np
import pytest

from treewise.analysis.arcs import WordArc, arc_tables
from treewise.corpus.records import ROOT, Example, Instance, text_from_words

#        0    1   2    3    4  5    6
WORDS = "Ann saw tall men with bags .".split()  # noqa: SIM905
HEADS = (1, ROOT, 3, 1, 5, 3, 1)


def relation(first, second, words=WORDS, heads=HEADS, name="x"):
    """The entities are spans of words."""
    text = replace(text_from_words(words), heads=heads)
    spans = text.characters(*first), text.characters(*second)
    return Example(name, (text,), (Instance("r", spans),))


def analysed(example, heads=None, saliency=None):
    heads = heads or example.texts[0].heads
    values = saliency or [1.0] * len(heads)
    arcs = [WordArc(head, word, values[word]) for word, head in enumerate(heads) if head != ROOT]
    measures, words = arc_tables([example], [arcs])
    return measures.iloc[0], words


@pytest.mark.parametrize(
    ("first", "second", "dependents"),
    [
        ((0, 1), (5, 6), ["Ann", "men", "bags"]),  # up to the verb, and down twice
        ((5, 6), (0, 1), ["Ann", "men", "bags"]),
        ((2, 4), (5, 6), ["bags"]),  # an entity's own arcs are not on the path
        ((2, 3), (4, 5), ["tall", "with", "bags"]),  # it turns below the root
        ((2, 4), (3, 6), []),
    ],
)
def test_the_shortest_path_matches_worked_cases(first, second, dependents):
    measures, words = analysed(relation(first, second))
    assert words["word"][words["on_path"]].tolist() == dependents
    assert (measures["path_length"], measures["arcs"]) == (len(dependents), 6)


def test_the_paths_share_is_of_absolute_saliency():
    measures, _ = analysed(relation((0, 1), (5, 6)), saliency=[-3, 0, 1, 2, -1, 1, 2])
    assert measures["path_share"] == pytest.approx((3 + 2 + 1) / 10)


def test_a_share_needs_a_path_and_some_saliency():
    assert np.isnan(analysed(relation((2, 4), (3, 6)))[0]["path_share"])
    assert np.isnan(analysed(relation((0, 1), (5, 6)), saliency=[0] * 7)[0]["path_share"])


def test_uas_counts_the_root_and_needs_the_direction():
    induced = (1, ROOT, 1, 2, 5, 3, 1)  # tall -> men is the parse's arc reversed
    measures, _ = analysed(relation((0, 1), (5, 6)), induced)
    assert [measures["uas"], measures["random_uas"]] == pytest.approx([5 / 7, 1 / 7])


def test_entities_in_different_sentences_have_no_path_but_a_uas():
    example = relation((0, 1), (2, 3), ["Ann", "left", "Bo", "came"], (1, ROOT, 3, ROOT))
    measures, words = analysed(example, (1, ROOT, 3, 1))  # one tree has only one root
    assert measures[["path_length", "path_share"]].isna().all()
    assert not words["on_path"].any()
    assert (measures["uas"], measures["arcs"]) == (3 / 4, 2)


def test_an_entity_inside_a_word_takes_the_word():
    text = replace(text_from_words(["北京城", "有", "故宫"]), heads=(1, ROOT, 1))
    _, words = analysed(Example("x", (text,), (Instance("r", ((0, 2), (7, 8))),)))
    assert words["entity"].tolist() == [1, 0, 2]
    assert words["on_path"].tolist() == [True, False, True]


def test_an_unparsed_example_keeps_its_row():
    examples = [relation((0, 1), (5, 6), heads=None, name="z"), relation((0, 1), (3, 4))]
    measures, words = arc_tables(examples, [[], []])
    assert measures.iloc[0].isna().all()
    assert measures["path_length"][1] == 2
    assert set(words["example"]) == {"x"}

from dataclasses import replace
from itertools import pairwise, product
from random import Random
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path
from sklearn.metrics import f1_score
from support.experiments import Experiment
from support.paged import relation, with_parses

from treewise.analysis import shapes
from treewise.analysis.breakdowns import FEWEST, MOST_RANGES, Breakdowns, range_tops
from treewise.analysis.changes import changes
from treewise.analysis.comparisons import Study
from treewise.analysis.treatment import parsed_examples, swap_effect
from treewise.analysis.variations import by_train_size, varied
from treewise.corpus.dependencies import random_heads
from treewise.corpus.records import Example, text_from_words
from treewise.corpus.trees import nest

SEEDS = (1, 2, 3)
LABELS = ["a"] * 70 + ["b"] * 45 + ["rare"] * 5
EXAMPLES = [relation(n, [f"w{n}"] * (3 + n % 4), label) for n, label in enumerate(LABELS)]


def is_right(arm, seed, number):
    """The tree helps on the longest examples."""
    skill = 0.95 if arm == "default" and number % 4 == 3 else 0.5
    return Random(f"{arm} {seed} {number}").random() < skill


def mean_f1(arm, labels):
    said = [[g if is_right(arm, s, n) else "other" for n, g in enumerate(LABELS)] for s in SEEDS]
    return 100 * fmean(f1_score(LABELS, one, labels=labels, average="macro") for one in said)


@pytest.fixture(scope="module")
def answered(tmp_path_factory):
    study = Study(with_parses(tmp_path_factory.mktemp("study"), EXAMPLES, is_right).selection())
    return study, study.answers[0]


def test_the_gain_by_length_is_that_in_accuracy_on_each_range(answered):
    examples = parsed_examples(*answered)
    found = Breakdowns(*answered).by_measure(lambda id, _: shapes.length(examples[id]))
    assert [(part.name, part.size) for part in found.parts] == [(name, 30) for name in "3456"]
    for rest, part in enumerate(found.parts):
        cases = product(SEEDS, range(rest, 120, 4))
        gains = [is_right("default", *case) - is_right("none-trees", *case) for case in cases]
        assert part.gain.value == pytest.approx(100 * fmean(gains))
    assert [part.gain.interval[0] > 0 for part in found.parts] == [False, False, False, True]


def test_what_has_no_measure_is_counted_as_left_out(answered):
    found = Breakdowns(*answered).by_measure(lambda id, _: 1 if int(id) < 50 else None)
    assert ([part.size for part in found.parts], found.left_out) == ([50], 70)
    assert Breakdowns(*answered).by_measure(lambda *_: None).left_out == 120


def test_the_gain_by_class_is_that_in_its_f1(answered):
    found = Breakdowns(*answered).by_class()
    assert {part.name: part.gain.value for part in found.parts} == pytest.approx(
        {name: mean_f1("default", [name]) - mean_f1("none-trees", [name]) for name in "ab"}
    )
    assert found.left_out == 5


def test_the_swap_is_the_score_on_other_trees_less_that_on_parses(answered):
    labels = ["a", "b", "rare"]
    expected = mean_f1("swapped", labels) - mean_f1("default", labels)
    assert swap_effect(*answered).value == pytest.approx(expected)


@given(st.lists(st.integers(-3, 12), min_size=FEWEST, max_size=150))
def test_ranges_cover_all_values_and_none_is_small(values):
    tops = range_tops(values)
    sizes = [sum(low < value <= high for value in values) for low, high in pairwise([-9, *tops])]
    assert sum(sizes) == len(values)
    assert min(sizes) >= FEWEST
    assert len(sizes) <= MOST_RANGES


@pytest.mark.parametrize("seed", range(5))
def test_the_shortcut_agrees_with_a_graph_search(seed):
    text = replace(text_from_words(["ab"] * 12), heads=random_heads(12, Random(seed)))
    graph = np.array([[head == other for other in range(12)] for head in text.heads], dtype=float)
    steps = shortest_path(graph, directed=False)
    spans = [text.characters(8, 11), text.characters(1, 3)]
    assert shapes.shortcut(text, spans, "dependencies") == 6 - steps[8:11, 1:3].min()
    longest = max(abs(word - head) for word, head in zip(*graph.nonzero(), strict=True))
    assert shapes.longest_arc(Example("", (text,), ())) == longest


def test_the_shapes_of_a_constituency_tree():
    leaves = [((n, n + 1), "W") for n in range(6)]
    tree = nest([((0, 6), "S"), ((0, 4), "NP"), ((1, 4), "PP"), ((4, 6), "VP"), *leaves])
    text = replace(text_from_words(list("abcdef")), tree=tree)
    assert shapes.depth(Example("", (text,), ())) == 3
    spans = [text.characters(0, 1), text.characters(4, 6)]
    assert shapes.shortcut(text, spans, "constituents") == 4 - 3  # a, NP, S, VP


def tables(patterns, arm, runs):
    """Each example is named by who gets it right: a digit for each run of each arm."""
    said = [["x" if p[arm * runs + run] == "1" else "y" for p in patterns] for run in range(runs)]
    return [
        pd.DataFrame({"example": patterns, "spans": "", "gold": "x", "predicted": one})
        for one in said
    ]


@pytest.mark.parametrize("runs", [1, 2, 3, 4])
def test_changes_are_those_of_most_runs_and_few_runs_need_the_control(runs):
    patterns = ["".join(digits) for digits in product("01", repeat=3 * runs)]
    expected = {}
    for pattern in patterns:
        ours, flat, control = (pattern[n * runs :][:runs].count("1") - runs / 2 for n in range(3))
        if ours * flat < 0 and (runs >= 3 or ours * control < 0):
            expected[pattern] = "fixed" if ours > 0 else "broke"
    found = changes(*(tables(patterns, arm, runs) for arm in range(3)))
    assert {change.example: change.kind for change in found} == expected
    assert found[0].example in ("1" * runs + "00" * runs, "0" * runs + "11" * runs)


def test_a_span_that_one_arm_invents_is_a_change_too():
    def arm(*rows):
        return [pd.DataFrame(rows, columns=["example", "spans", "gold", "predicted"])] * 3

    ours = arm(("e", "0:1", "A", "A"), ("e", "4:5", "", "B"))
    flat = arm(("e", "0:1", "A", ""), ("e", "0:1", "", "B"), ("e", "2:3", "", "A"))
    found = {c.spans: (c.kind, c.gold, c.flat.usual) for c in changes(ours, flat, flat)}
    assert found == {
        "0:1": ("fixed", ("A",), ("B",)),
        "2:3": ("fixed", (), ("A",)),
        "4:5": ("broke", (), ()),
    }


def test_variations_are_found_by_their_settings(tmp_path):
    made = Experiment(tmp_path, 30)
    made.dataset("own", treatment="depgcn-ex")
    made.arms("own", "depgcn-ex", 0.9, 0.5, 0.5, seeds=1)
    variants = {
        "worse": {"corruption": 0.5},
        "bad": {"corruption": 0.25},
        "both": {"corruption": 0.75, "lr": 0.5},
        "small": {"train_size": 20},
        "small-flat": {"train_size": 20, "trees": "none"},
        "small-local": {"train_size": 20, "trees": "local"},
    }
    for variant, settings in variants.items():
        options = {"settings": settings, "control_of": "small" if "small" in variant else "default"}
        made.system("own", "depgcn-ex", "ce", 0.7, 1, variant=variant, **options)
    study = Study(made.selection())
    answer = study.answers[0]
    assert [s.variant for s in varied(study, answer.treatment, "corruption")] == ["bad", "worse"]
    assert [*by_train_size(study, answer)] == [20, None]

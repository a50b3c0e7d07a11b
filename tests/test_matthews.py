"""Matthews correlation against scikit-learn's, alone and under the jackknife."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

from treewise.analysis.jackknife import Scored, contrast
from treewise.corpus import metrics

pytestmark = pytest.mark.filterwarnings("ignore:A single label was found")


def ours(gold, predicted):
    return metrics.score_labels("matthews", gold, predicted)["matthews"]


def test_it_matches_scikit_learn_on_random_labels():
    """Small, skewed samples often have one class on a side. "" is a missing prediction."""
    generator = np.random.default_rng(0)
    for _ in range(300):
        size, classes = generator.choice([1, 2, 3, 10, 200]), [*"abcde"][: generator.integers(1, 6)]
        gold, other = (
            generator.choice(names, size, p=generator.dirichlet([0.5] * len(names)))
            for names in (classes, [*classes, "unseen", ""])
        )
        predicted = np.where(generator.random(size) < generator.random(), gold, other)
        expected = 100 * matthews_corrcoef(gold, predicted)
        assert ours(gold.tolist(), predicted.tolist()) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [("aab", "aab", 100), ("aab", "bba", -100), ("aab", "aaa", 0), ("aa", "aa", 0), ("", "", 0)],
)
def test_the_extremes(gold, predicted, expected):
    assert ours([*gold], [*predicted]) == pytest.approx(expected)


def scored(gold, predicted):
    ids = [str(number) for number in range(len(gold))]
    table = pd.DataFrame({"example": ids, "gold": gold, "predicted": predicted})
    return Scored.of("matthews", [table], {id: int(id) // 3 for id in ids})


def test_leaving_a_group_out_is_scoring_the_rest():
    gold, predicted = np.random.default_rng(1).choice([*"abc"], (2, 30))
    found = scored(gold, predicted)
    kept = [np.arange(30) // 3 != group for group in range(10)]
    expected = [100 * matthews_corrcoef(gold[rows], predicted[rows]) for rows in kept]
    assert found.scores[0] + found.changes[0] == pytest.approx(expected)


def test_an_interval_holds_a_gain_of_over_100():
    gold, opposite = [*"ab"] * 30, [*"ba"] * 30
    gain = contrast((1, scored(gold, gold)), (-1, scored(gold, opposite)))
    low, high = gain.interval
    assert 150 < low < gain.value == high == 200

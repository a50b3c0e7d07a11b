from functools import partial

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from treewise.analysis import means, ranks

GENERATOR = np.random.default_rng(0)
VALUES, OTHERS = GENERATOR.integers(8, size=(2, 60)).astype(float)  # with many ties
MEMBERS = GENERATOR.random(60) < VALUES / 8
DRAWS = GENERATOR.integers(60, size=(5, 60))
WEIGHTS = np.array([np.bincount(draw, minlength=60) for draw in DRAWS], dtype=float)


def test_a_weighted_statistic_is_that_of_the_drawn_examples():
    assert ranks.areas(VALUES, MEMBERS, WEIGHTS) == pytest.approx(
        [roc_auc_score(MEMBERS[draw], VALUES[draw]) for draw in DRAWS]
    )
    assert ranks.medians(VALUES, MEMBERS, WEIGHTS) == pytest.approx(
        [np.median(VALUES[draw][MEMBERS[draw]]) for draw in DRAWS]
    )
    first, second = stats.rankdata(VALUES), stats.rankdata(OTHERS)
    assert ranks.correlations(VALUES, OTHERS, WEIGHTS) == pytest.approx(
        [np.corrcoef(first[draw], second[draw])[0, 1] for draw in DRAWS]
    )


def test_an_undefined_statistic_gives_no_estimate():
    assert ranks.bootstrap([partial(ranks.areas, VALUES, VALUES >= 0)], 60) is None
    assert ranks.bootstrap([partial(ranks.correlations, VALUES, 0 * OTHERS)], 60) is None
    assert means.mean(np.full((2, 5), np.nan)) is None
    assert means.ratio(VALUES[None], 0 * OTHERS[None]) is None


def test_resamples_that_lack_a_group_are_passed_over():
    found = ranks.bootstrap([partial(ranks.areas, np.arange(4.0), np.arange(4) == 3)], 4)
    assert (found.value, found.error) == (1, 0)


def test_errors_match_their_closed_forms():
    assert means.mean(VALUES[None]).error == pytest.approx(stats.sem(VALUES), rel=0.1)
    ratio = VALUES.mean() / OTHERS.mean()
    found = means.ratio(VALUES[None], OTHERS[None])
    assert found.value == pytest.approx(ratio)
    assert found.error == pytest.approx(stats.sem(VALUES - ratio * OTHERS) / OTHERS.mean(), rel=0.1)


def test_an_example_that_one_run_lacks_is_left_out_of_all():
    found = means.difference(np.array([[1, 2, 90.0]]), np.array([[0, 0, np.nan]]))
    assert (found.value, found.examples) == (1.5, 2)

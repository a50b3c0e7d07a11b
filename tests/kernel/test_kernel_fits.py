"""The closed forms, against fitting again without each group."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

from treewise.kernel import fitting, ridge
from treewise.kernel.decisions import Decisions
from treewise.kernel.points import columns_of, kernel, points_of, scaling_of


def problem(count, sizes=(1, 1, 2, 3, 7, 25)):
    rng = np.random.default_rng(0)
    places = rng.normal(size=(count, 4))
    answers = (places[:, :3] + rng.normal(size=(count, 3)) / 2).argmax(axis=1)
    groups = rng.permutation(np.repeat(np.arange(count), np.resize(sizes, count))[:count])
    return places, Decisions(list("abc"), answers, groups, rng.choice([1, 0.25], count))


def refitted(gram, decisions, kept, scored):
    counts = np.bincount(decisions.answers[kept], decisions.weights[kept], 3) + 0.5
    model = KernelRidge(alpha=ridge.RIDGE, kernel="precomputed")
    targets = decisions.one_hot[kept] - counts / counts.sum()
    model.fit(gram[kept][:, kept], targets, sample_weight=decisions.weights[kept])
    return model.predict(gram[scored][:, kept])


@pytest.mark.parametrize("method", ["exact", "approximate"])
def test_held_out_scores_are_those_of_a_fit_without_the_group(method):
    places, decisions = problem(80)
    features = np.cos(places @ np.random.default_rng(1).normal(size=(4, 12))) / 3
    gram = features @ features.T  # one group is larger than the features are wide
    given = np.float32(gram if method == "exact" else features)
    solution = getattr(ridge, method)(given, decisions)
    for group in np.unique(decisions.groups):
        own = decisions.groups == group
        assert solution.held_out[own] == pytest.approx(
            refitted(gram, decisions, ~own, own), abs=1e-4
        )
    everything = slice(None)
    assert given @ solution.coefficients == pytest.approx(
        refitted(gram, decisions, everything, everything), abs=1e-4
    )


def test_a_group_s_own_labels_do_not_reach_its_scores_at_any_size():
    places, decisions = problem(80)
    own, blocks = decisions.groups == 5, [[tuple(place)] for place in places]
    changed = replace(decisions, answers=np.where(own, 0, decisions.answers))
    before, after = (fitting.fit_view(blocks, d, (4, 2))[1] for d in (decisions, changed))
    for count in 1, 2, 4:
        assert after[count][own] == pytest.approx(before[count][own], abs=1e-4)
    assert abs(after[1] - before[1]).max() > 0.05


def test_landmarks_come_close_to_the_exact_fit(monkeypatch):
    places, decisions = problem(500)
    blocks = [[tuple(place), [f"sign {place[0] > 0}"]] for place in places]
    exact, exact_scores = fitting.fit_view(blocks, decisions, (2,))
    monkeypatch.setattr(fitting, "MOST_EXACT", 200)
    monkeypatch.setattr(fitting, "LANDMARKS", 100)
    monkeypatch.setattr(ridge, "BATCH", 64)
    approximate, scores = fitting.fit_view(blocks, decisions, (2,))
    assert len(approximate.landmarks) == 100
    assert scores[1] == pytest.approx(exact_scores[1], abs=0.02)
    assert scores[2] == pytest.approx(exact_scores[2], abs=0.02)
    assert approximate.scores(blocks) == pytest.approx(exact.scores(blocks), abs=0.02)


def test_the_kernel_is_gaussian_and_unknown_features_move_a_point_away():
    rng = np.random.default_rng(0)
    bags = [["a", "b"], ["a"], [], ["c", "c", "a"]]
    blocks = [[bag, np.float32(rng.normal(size=5)), tuple(rng.normal(size=2))] for bag in bags]
    scaling = scaling_of(columns_of(blocks))
    points = points_of(columns_of(blocks), scaling)
    plain = np.hstack([points.dense, points.bags.toarray()])
    expected = np.exp(-cdist(plain, plain, "sqeuclidean") / 2)
    assert kernel(points, points) == pytest.approx(expected, abs=1e-5)
    unknown = points_of(columns_of([[["new"], *blocks[1][1:]]]), scaling)
    assert kernel(unknown, points)[0, 1] == pytest.approx(np.exp(2 / 3 - 1), abs=1e-5)

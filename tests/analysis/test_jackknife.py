import importlib.util
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from treewise.analysis.jackknife import Scored, contrast
from treewise.corpus import metrics


def scored(right, group_size=1, **columns):
    """Accuracy, from [seeds, examples] of who is right."""
    ids = np.arange(np.shape(right)[1])
    tables = [
        pd.DataFrame({"example": ids, "gold": "a", "predicted": np.where(row, "a", "b")} | columns)
        for row in right
    ]
    return Scored.of("accuracy", tables, dict(zip(ids, ids // group_size, strict=True)))


def gain(first, second, **options):
    return contrast((1, scored(first, **options)), (-1, scored(second, **options)))


@pytest.mark.parametrize("metric", ["macro-f1", "span-f1"])
def test_each_change_is_that_of_scoring_without_the_group(metric):
    generator, names = np.random.default_rng(0), [*"pqrstuvw"]
    group_of = {name: number // 2 for number, name in enumerate(names)}
    tables = [
        pd.DataFrame(
            {
                "example": generator.choice(own, 40),
                "gold": generator.choice([*labels, ""], 40),
                "predicted": generator.choice([*labels, ""], 40),
            }
        )
        for own, labels in [(names[:6], "ab"), (names[2:], "abc")]
    ]
    tables.append(tables[0][:0])
    found = Scored.of(metric, tables, group_of)
    for table, whole, changes in zip(tables, found.scores, found.changes, strict=True):
        for group, change in enumerate(changes):
            rest = table[table["example"].map(group_of) != group]
            expected = metrics.score_labels(metric, [*rest["gold"]], [*rest["predicted"]])
            assert whole + change == pytest.approx(expected[metrics.headline(metric)])


def test_one_run_a_side_is_the_paired_t_test_of_the_groups_means():
    generator = np.random.default_rng(0)
    first, second = generator.random((2, 1, 6000)) < generator.random((2, 1, 30)).repeat(200, -1)
    means = (100 * side.reshape(30, -1).mean(axis=1) for side in (first, second))
    expected, found = stats.ttest_rel(*means), gain(first, second, group_size=200)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()), abs=0.001)
    assert found.p_value() == pytest.approx(expected.pvalue, rel=0.001)
    assert (found.examples, found.groups) == (6000, 30)


def test_folds_that_differ_are_the_paired_t_test_of_the_folds():
    generator, fold = np.random.default_rng(0), np.arange(50_000) % 5
    first = generator.random((1, 50_000)) < np.array([0.9, 0.6, 0.8, 0.5, 0.75])[fold]
    second = generator.random((1, 50_000)) < 0.6
    means = (100 * side.reshape(-1, 5).mean(axis=0) for side in (first, second))
    expected = stats.ttest_rel(*means).confidence_interval()
    assert gain(first, second, fold=fold + 1).interval == pytest.approx(tuple(expected), abs=0.1)


def test_p_does_not_jump_as_the_seeds_spread_out():
    right = np.random.default_rng(0).random((2, 3, 2000)) < 0.7
    first, second = map(scored, right)
    p = [
        contrast(
            (1, replace(first, scores=np.array([73 - step, 73, 73 + step]))),
            (-1, replace(second, scores=np.full(3, 70.0))),
        ).p_value()
        for step in np.linspace(0, 3, 301)  # example noise alone would make it about 1.4
    ]
    assert max(p) > 50 * min(p)
    assert all(1 <= after / before + 1e-9 < 1.1 for before, after in pairwise(p))


def test_systems_that_never_disagree_get_about_the_rule_of_three():
    low, high = gain(np.ones((3, 200)), np.ones((3, 200))).interval
    assert -low == high == pytest.approx(100 * 3 / 200, rel=0.1)


@pytest.mark.parametrize("groups", [1, 2, 5])
def test_under_six_groups_decide_nothing(groups):
    found = gain(np.ones((3, 100)), np.zeros((3, 100)), group_size=100 // groups)
    assert found.p_value() == pytest.approx(stats.binomtest(groups, groups).pvalue)
    assert -100 <= found.interval[0] < 0 < found.interval[1] <= 100


@pytest.fixture(scope="module")
def simulation():
    path = Path(__file__).parents[2] / "benchmarks/coverage.py"
    spec = importlib.util.spec_from_file_location("coverage_benchmark", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize(
    "design",
    [(3, False, "large"), (3, True, "none"), (5, True, "medium"), (5, True, "none", "near chance")],
)
def test_intervals_cover_the_truth_and_a_null_is_rarely_said_to_help(simulation, design):
    rates = simulation.simulate(simulation.Design(*design, examples=600), trials=600)
    assert 93 <= (rates["covers gain"] + rates["covers null"]) / 2 < 99
    assert rates["false helps"] <= 5


def statistic_of(name, values, group_size=1):
    """From [seeds, examples]."""
    ids = np.arange(values.shape[1])
    tables = [pd.DataFrame({"example": ids, "value": row}) for row in values]
    groups = dict(zip(ids, ids // group_size, strict=True))
    return Scored.of_statistic(lambda table: name(table["value"].to_numpy()), tables, groups)


def test_the_mean_of_any_measure_is_the_t_test_of_the_groups_means():
    values = np.random.default_rng(0).normal(size=(1, 600))
    expected = stats.ttest_1samp(values.reshape(10, -1).mean(axis=1), 0)
    found = contrast((1, statistic_of(np.mean, values, group_size=60)))
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))


def test_without_example_noise_it_is_welchs_test():
    first, second = np.array([81.0, 83.5, 82.2]), np.array([80.1, 80.9, 79.0, 80.4])
    ours, theirs = (statistic_of(np.mean, np.tile(side, (90, 1)).T) for side in (first, second))
    found, expected = (
        contrast((1, ours), (-1, theirs)),
        stats.ttest_ind(first, second, equal_var=False),
    )
    assert found.p_value() == pytest.approx(expected.pvalue)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))


@pytest.mark.slow
def test_a_medians_interval_covers_the_truth_though_examples_come_in_documents():
    generator, covered = np.random.default_rng(0), {1: [], 20: []}
    for _ in range(600):
        values = generator.normal(size=(1, 2000)) + generator.normal(size=(1, 100)).repeat(20, 1)
        for group_size, hits in covered.items():
            low, high = contrast((1, statistic_of(np.median, values, group_size))).interval
            hits.append(low < 0 < high)
    assert np.mean(covered[1]) < 0.6 < 0.9 < np.mean(covered[20])

from dataclasses import replace
from statistics import fmean

import pytest
from scipy.stats import spearmanr
from sklearn.metrics import f1_score, roc_auc_score
from support.experiments import Experiment

from treewise.analysis.by_class import margin_gain_correlation
from treewise.analysis.comparisons import Study
from treewise.analysis.margin_gap import separation_gain
from treewise.training.record import write_decisions


@pytest.fixture
def systems(tmp_path):
    experiment = Experiment(tmp_path, size=600)
    experiment.dataset("own")
    experiment.system("own", "bilstm", "ce", 0.6)
    experiment.system("own", "depgcn-ex", "sch", 0.8)
    return Study(experiment.selection()).systems[::-1]


def paired(sch, rival):
    return zip(sch.decisions("test"), rival.decisions("test"), strict=True)


def test_the_separation_gain_is_a_difference_of_areas(systems):
    first, second, third = (table["margin"] for table in systems[0].decisions("test"))
    expected = fmean(
        roc_auc_score(ours["gold"] == ours["predicted"], margins)
        - roc_auc_score(theirs["gold"] == theirs["predicted"], margins)
        for margins, (ours, theirs) in zip((second, third, first), paired(*systems), strict=True)
    )
    assert separation_gain("test", *systems).value == pytest.approx(expected)


def test_margins_that_only_echo_their_own_run_are_no_gain(systems):
    own = systems[0].decisions("test")[0]
    assert roc_auc_score(own["gold"] == own["predicted"], own["margin"]) > 0.9
    assert separation_gain("test", *systems).p_value() > 0.05


def test_one_seed_has_no_separation_gain(tmp_path):
    experiment = Experiment(tmp_path)
    experiment.dataset("own")
    for loss in ("sch", "ce"):
        experiment.system("own", "depgcn-ex", loss, 0.7, seeds=1)
    plain, sch = sorted(Study(experiment.selection()).systems, key=lambda system: system.loss)
    assert separation_gain("test", sch, plain) is None


def test_margin_and_gain_are_correlated_over_classes(systems):
    assert margin_gain_correlation("test", *systems) is None  # three classes are too few
    for system in systems:
        for folder, table in zip(system.folders.values(), system.decisions("test"), strict=True):
            half = (table.index % 2).astype(str)
            table[["gold", "predicted"]] = table[["gold", "predicted"]].add(half, axis=0)
            write_decisions(folder, "test", "weights", table)

    def rho(ours, theirs):
        first, second = (f1_score(t["gold"], t["predicted"], average=None) for t in (ours, theirs))
        medians = ours.query("gold == predicted").groupby("gold")["margin"].median()
        return spearmanr(medians, first - second).statistic

    found = margin_gain_correlation("test", *systems)
    assert found.value == pytest.approx(fmean(rho(*run) for run in paired(*systems)))
    assert found.p_value() > 0.05  # nothing was planted
    assert replace(found, error=5.0).interval == (-1, 1)

from dataclasses import replace
from statistics import fmean

import pytest
from scipy.stats import spearmanr
from sklearn.metrics import f1_score, roc_auc_score
from support.experiments import Experiment

from treewise.analysis.comparisons import Study
from treewise.analysis.systems import NotAvailable
from treewise.papers.statistics import margin_gain_correlation, margin_gap, separation_gain
from treewise.papers.subject import Subject
from treewise.training.record import write_decisions


def subject_in(folder, seeds=3, **settings):
    experiment = Experiment(folder, size=600)
    experiment.dataset("own", **settings)
    experiment.system("own", "bilstm", "ce", 0.6, seeds)
    experiment.system("own", "depgcn-ex", "ce", 0.6, seeds)
    experiment.system("own", "depgcn-ex", "sch", 0.8, seeds)
    return Subject(Study(experiment.selection()), "own", "test")


@pytest.fixture
def subject(tmp_path):
    return subject_in(tmp_path, group_size=100)


def test_the_margin_gap_is_a_difference_of_medians_over_groups(subject):
    gaps = [
        table.groupby(table["gold"] == table["predicted"])["margin"].median().diff()[True]
        for table in subject.systems[2].decisions("test")
    ]
    found = margin_gap(subject)
    assert (found.value, found.groups) == (pytest.approx(fmean(gaps)), 6)


def paired(sch, rival):
    return zip(sch.decisions("test"), rival.decisions("test"), strict=True)


def test_the_separation_gain_is_a_difference_of_areas(subject):
    systems = subject.systems[2], subject.systems[1]
    first, second, third = (table["margin"] for table in systems[0].decisions("test"))
    expected = fmean(
        roc_auc_score(ours["gold"] == ours["predicted"], margins)
        - roc_auc_score(theirs["gold"] == theirs["predicted"], margins)
        for margins, (ours, theirs) in zip((second, third, first), paired(*systems), strict=True)
    )
    assert separation_gain(subject).value == pytest.approx(expected)


def test_margins_that_only_echo_their_own_run_are_no_gain(subject):
    own = subject.systems[2].decisions("test")[0]
    assert roc_auc_score(own["gold"] == own["predicted"], own["margin"]) > 0.9
    assert separation_gain(subject).p_value() > 0.05


def test_one_seed_has_no_separation_gain(tmp_path):
    with pytest.raises(NotAvailable, match="2 seeds"):
        separation_gain(subject_in(tmp_path, seeds=1))


def test_margin_and_gain_are_correlated_over_classes(subject):
    systems = subject.systems[2], subject.systems[0]
    with pytest.raises(NotAvailable, match="needs 5 classes"):
        margin_gain_correlation(subject)
    for system in systems:
        for folder, table in zip(system.folders.values(), system.decisions("test"), strict=True):
            half = (table.index % 2).astype(str)
            table[["gold", "predicted"]] = table[["gold", "predicted"]].add(half, axis=0)
            write_decisions(folder, "test", "weights", table)

    def rho(ours, theirs):
        first, second = (f1_score(t["gold"], t["predicted"], average=None) for t in (ours, theirs))
        medians = ours.query("gold == predicted").groupby("gold")["margin"].median()
        return spearmanr(medians, first - second).statistic

    found = margin_gain_correlation(subject)
    assert found.value == pytest.approx(fmean(rho(*run) for run in paired(*systems)))
    assert found.p_value() > 0.05  # nothing was planted
    assert replace(found, error=5.0).interval == (-1, 1)

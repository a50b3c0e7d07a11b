"""Tables and verdicts of spans that are scored by accuracy, and of Matthews correlation."""

import pandas as pd
import pytest
from support.experiments import Experiment

from treewise.analysis.comparisons import Study


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    experiment = Experiment(tmp_path_factory.mktemp("metrics"), size=120)
    experiment.dataset("aspects", "entity", metric="accuracy", treatment="htnn")
    experiment.arms("aspects", "htnn", 1.0, 0.5, 0.5)
    experiment.system("aspects", "pooling", "ce", 1.0)
    experiment.dataset("grammar", "document", metric="matthews", treatment="depgcn-ex")
    experiment.arms("grammar", "depgcn-ex", 1.0, 0.0, 0.0)
    return Study(experiment.selection()), experiment.report()


def test_spans_that_are_no_nodes_are_misses_and_the_verdict_says_so(written):
    _, folder = written
    scores = pd.read_csv(folder / "scores.csv", index_col="Model")
    assert [*scores.loc["HTNN", ["Metric", "Score"]]] == ["Accuracy", 90]
    assert "tile them, HTNN scores 100.0" in " ".join((folder / "verdict.txt").read_text().split())


def test_a_correlation_and_its_interval_may_be_negative(written):
    study, folder = written
    scores = pd.read_csv(folder / "scores.csv").query("Metric == 'Matthews'")
    assert sorted(scores["Score"]) == [-50, -50, 100]
    [flat] = [s for s in study.systems_of("grammar") if s.variant == "none-trees"]
    low, high = study.score(flat, "test").interval
    assert low < -50 < high < 0

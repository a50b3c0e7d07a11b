"""Tables and verdicts of spans that are scored by accuracy, and of Matthews correlation."""

import pandas as pd
import pytest
from support.experiments import Experiment

from treewise.reporting.tables import write_tables


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    experiment = Experiment(tmp_path_factory.mktemp("metrics"), size=120)
    experiment.dataset("aspects", "entity", metric="accuracy", treatment="htnn")
    experiment.arms("aspects", "htnn", 1.0, 0.5, 0.5)
    experiment.system("aspects", "pooling", "ce", 1.0)
    experiment.dataset("grammar", "document", metric="matthews", treatment="depgcn-ex")
    experiment.arms("grammar", "depgcn-ex", 1.0, 0.0, 0.0)
    return write_tables(experiment.selection(), experiment.root / "t"), experiment.root / "t"


def test_spans_by_accuracy_have_a_table_of_their_own(written):
    _, folder = written
    spans = pd.read_csv(folder / "spans.csv", index_col="Model")
    assert [*spans.loc["HTNN", ["Accuracy", "Accuracy-tiled"]]] == [90, 100]
    assert not (folder / "probing.csv").exists()
    assert "aspects" not in (folder / "claims.csv").read_text()
    assert "tile them, HTNN scores 100.0" in " ".join((folder / "verdict.txt").read_text().split())
    datasets = pd.read_csv(folder / "datasets.csv", index_col="Dataset")
    assert datasets.loc["aspects", "Spans Test"] == 120


def test_a_correlation_and_its_interval_may_be_negative(written):
    study, folder = written
    assert sorted(pd.read_csv(folder / "document.csv")["Matthews"]) == [-50, -50, 100]
    [flat] = [s for s in study.systems_of("grammar") if s.variant == "none-trees"]
    low, high = study.score(flat, "test").interval
    assert low < -50 < high < 0

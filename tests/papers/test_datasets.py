from statistics import fmean

import pytest
from support.training import train_control

from treewise.analysis.comparisons import Study
from treewise.features.store import Features
from treewise.papers.datasets import datasets_table


def test_under_folds_the_figures_are_those_of_the_folds(tmp_path):
    selection = train_control(tmp_path, "document", ["majority"], folds=3)
    (majority,) = Study(selection).systems
    (row,) = datasets_table(selection, [*selection.datasets]).rows
    folds = [Features.load(path.parent) for path in tmp_path.rglob("features/*/recipe.json")]
    assert len(folds) == 3
    assert row["Train"] == round(fmean(len(fold.examples("train")) for fold in folds))
    assert row["Test"] == len(majority.decisions("test")[0])
    assert row["Majority"].value == pytest.approx(majority.mean_score("test"))

"""The manual says what the published results say."""

import re

import pandas as pd
import pytest
from support.project import REPOSITORY

from treewise.analysis.systems import system_title
from treewise.archive.excerpts import with_excerpts
from treewise.steps.reference import PAGES, REFERENCE


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_shown_results_are_the_published_ones(page):
    text = (REPOSITORY / page).read_text()
    assert "<!-- reference: " in text
    assert text == with_excerpts(text, REPOSITORY / REFERENCE)


@pytest.mark.parametrize(
    ("page", "shown", "first_cell"),
    [
        (
            "README.md",
            "dataset == 'zh-literature' and variant in "
            "('default', 'searched', 'paper', 'paper-plateau')",
            "",
        ),
        (
            "results/reference/scores.md",
            "dataset == 'semeval'",
            "| SemEval-2010 Task 8 (stand-in) ",
        ),
    ],
)
def test_pages_show_the_means_of_the_published_scores(page, shown, first_cell):
    rows = pd.read_csv(REPOSITORY / REFERENCE / "results.csv").query(
        f"{shown} and split == 'test' and metric == 'f1'"
    )
    text = (REPOSITORY / page).read_text().rpartition(" bare -->")[2]
    lines = re.sub(" +", " ", text).splitlines()
    assert len(rows)
    for (model, variant, loss), scores in rows.groupby(["model", "variant", "loss"])["value"]:
        named = loss if first_cell else "ce"  # the README has a column for each loss
        start = f"{first_cell}| {system_title(model, named, variant)} |"
        (line,) = (line for line in lines if line.startswith(start))
        assert f"| {scores.mean():.1f}" in line

"""The two papers' tables, figures and claims, for their own datasets and those that stand in."""

from pathlib import Path

from treewise.analysis.comparisons import Study
from treewise.papers.claims.table import claims_table
from treewise.papers.datasets import datasets_table
from treewise.papers.quoted import QUOTED
from treewise.papers.scores import score_tables
from treewise.papers.settings import settings_table
from treewise.papers.subject import papers_datasets
from treewise.reporting.render import write_table


def write_tables(study: Study, folder: Path) -> None:
    """Nothing, if the study has none of those datasets and asked for none."""
    selection, names = study.selection, papers_datasets(study)
    if not (names or {gap.dataset for gap in selection.gaps} & {q.dataset for q in QUOTED}):
        return
    systems = [system for system in study.systems if system.dataset in names]
    for table in (
        settings_table(selection, systems),
        datasets_table(selection, names),
        *score_tables(study, systems),
        claims_table(study),
    ):
        if table.rows:
            write_table(table, folder)

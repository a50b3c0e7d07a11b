"""The files of the tables folder that every study gets."""

import json
from pathlib import Path

from treewise.analysis.comparisons import Study
from treewise.common.files import write_text
from treewise.reporting.render import write_table
from treewise.reporting.safe_csv import write_csv
from treewise.reporting.tables import further, records
from treewise.reporting.tables.arms import arms_table
from treewise.reporting.tables.gains import answers_table, comparisons_table
from treewise.reporting.tables.headline import headline_text
from treewise.reporting.tables.methods import write_methods
from treewise.reporting.tables.provenance import provenance_table
from treewise.reporting.tables.scores import scores_table
from treewise.reporting.tables.trials import trials_table
from treewise.reporting.verdict import study_verdict, verdict_json


def write_tables(study: Study, folder: Path, root: Path) -> None:
    """results.csv gives the runs' folders from `root`."""
    usual = scores_table, arms_table, answers_table, comparisons_table, provenance_table
    if_asked = further.tests_table, further.slices_table, further.relations_table, trials_table
    for build in (*usual, *if_asked):
        if (table := build(study)).rows:
            write_table(table, folder)
    write_methods(study, folder)
    write_csv(folder / "results.csv", records.results_frame(study, root))
    write_csv(folder / "comparisons.csv", records.comparisons_frame(study))
    write_csv(folder / "examples.csv", records.examples_frame(study))
    write_csv(folder / "curves.csv", records.curves_frame(study))
    metrics = json.dumps(records.headline_metrics(study), indent=1)
    write_text(folder / "metrics.json", f"{metrics}\n")
    write_text(folder / "headline.txt", headline_text(study))
    write_text(folder / "verdict.txt", study_verdict(study))
    write_text(folder / "verdict.json", verdict_json(study))

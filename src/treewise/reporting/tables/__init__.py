"""Everything in the tables folder."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from treewise.analysis.comparisons import Study
from treewise.common.files import write_text
from treewise.config.selection import Selection
from treewise.reporting.claims.table import claims_table
from treewise.reporting.labels import gap_note
from treewise.reporting.pages import text_page
from treewise.reporting.render import RENDERERS, markdown_text, to_markdown
from treewise.reporting.results import Results
from treewise.reporting.safe_csv import write_csv
from treewise.reporting.table import Row, Table
from treewise.reporting.tables.answers import answer_tables
from treewise.reporting.tables.contrasts import ablation_tables, averaging_tables, control_tables
from treewise.reporting.tables.datasets import dataset_tables
from treewise.reporting.tables.examples import examples_frame
from treewise.reporting.tables.fairness import fairness_tables
from treewise.reporting.tables.provenance import provenance_tables
from treewise.reporting.tables.sentences import sentence_tables
from treewise.reporting.tables.settings import settings_tables
from treewise.reporting.tables.significance import comparisons_frame, significance_table
from treewise.reporting.tables.spans import span_tables
from treewise.reporting.tables.summaries import curves_frame, headline_metrics, headline_text
from treewise.reporting.verdict import study_verdict, verdict_json

__all__ = ["write_tables"]


def write_tables(selection: Selection, folder: Path) -> Study:
    """Returns what they were made of, so that nothing need be computed twice."""
    study = Study(selection)
    results = Results(study)
    tables = [*_gap_tables(selection), *_real_tables(results), *_control_tables(results)]
    for table in tables:
        for suffix, render in RENDERERS.items():
            write_text(folder / f"{table.name}.{suffix}", render(table))
    write_csv(folder / "results.csv", results.frame)
    write_csv(folder / "comparisons.csv", comparisons_frame(selection, study.comparisons))
    write_csv(folder / "examples.csv", examples_frame(study))
    write_csv(folder / "curves.csv", curves_frame(study))
    write_text(folder / "metrics.json", json.dumps(headline_metrics(results), indent=1) + "\n")
    headline, verdict = headline_text(results), study_verdict(study)
    write_text(folder / "headline.txt", headline)
    write_text(folder / "verdict.txt", verdict)
    write_text(folder / "verdict.json", verdict_json(study))
    summary = {"Does syntax help?": verdict, "Scores": headline}
    write_text(folder / "summary.html", text_page("Summary", summary))
    write_text(folder / "README.md", _index(selection, tables))
    return study


def _gap_tables(selection: Selection) -> Iterator[Table]:
    rows: list[Row] = [
        {"Dataset": gap.dataset, "Cause": gap.cause, "Remedy": gap.remedy} for gap in selection.gaps
    ]
    if rows:
        yield Table("not-run", "Not run", rows)


def _real_tables(results: Results) -> Iterator[Table]:
    selection = results.selection
    gaps = {gap.dataset for gap in selection.gaps}
    names = [
        n for n, d in selection.datasets.items() if not d.settings.synthetic and d.name not in gaps
    ]
    systems = [system for system in results.study.systems if system.dataset in names]
    yield from answer_tables(results.study, names)
    for table in dataset_tables(selection, names):
        yield replace(table, notes=[*table.notes, *map(gap_note, selection.gaps)])
    for tables in (
        settings_tables,
        sentence_tables,
        span_tables,
        ablation_tables,
        averaging_tables,
    ):
        yield from tables(results, systems)
    yield significance_table(results.study, names)
    yield claims_table(results.study)
    yield from provenance_tables(results, systems)


def _control_tables(results: Results) -> Iterator[Table]:
    selection = results.selection
    names = [name for name, dataset in selection.datasets.items() if dataset.settings.synthetic]
    systems = [system for system in results.study.systems if system.dataset in names]
    tables = [*answer_tables(results.study, names), *dataset_tables(selection, names)]
    for build in (
        settings_tables,
        control_tables,
        fairness_tables,
        span_tables,
        ablation_tables,
        averaging_tables,
    ):
        tables += build(results, systems)
    if systems:
        tables.append(significance_table(results.study, names))
    tables += provenance_tables(results, systems)
    for table in tables:
        title = f"Synthetic control corpora. {table.title}"
        yield replace(table, name=f"control-{table.name}", title=title)


def _index(selection: Selection, tables: list[Table]) -> str:
    def entry(table: Table) -> str:
        links = ", ".join(f"[{suffix}]({table.name}.{suffix})" for suffix in RENDERERS)
        return f"- {markdown_text(table.title)}: {links}\n"

    blocks = [
        f"# Results of the suite {markdown_text(selection.suite)}\n",
        "Every score is in [results.csv](results.csv) and every test in "
        "[comparisons.csv](comparisons.csv). [verdict.txt](verdict.txt) says what they show.\n",
        "".join(map(entry, tables)),
        *map(to_markdown, tables),
    ]
    return "\n".join(blocks)

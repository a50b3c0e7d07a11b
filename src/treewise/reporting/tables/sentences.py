"""Scores on the sentence tasks: the SCH paper's Tables 3 to 6. Spans by accuracy go here too."""

from collections.abc import Iterator, Sequence

from treewise.analysis.systems import System, system_title
from treewise.common.tasks import TASKS
from treewise.config.selection import DEFAULT_VARIANT
from treewise.corpus import metrics
from treewise.reporting.labels import SCORE_TITLES, dataset_title, gap_notes, paper_figures
from treewise.reporting.quoted import SCH_TABLES, Quoted, Scores
from treewise.reporting.results import Results, shown_splits
from treewise.reporting.table import Number, Row, Table, distinct
from treewise.reporting.tables.notes import quoted_notes, score_notes

_SHOWN = ("precision", "recall", "accuracy", "accuracy_tiled", "f1", "matthews")
_TITLES = {
    "document": "Document classification (as the SCH paper's Table 5)",
    "pair": "Paraphrase identification (as the SCH paper's Table 6)",
}


def sentence_tables(results: Results, systems: Sequence[System]) -> Iterator[Table]:
    """As in the paper: a table for each relation dataset, and one for each other task."""
    selection = results.selection
    task_of = {name: dataset.settings.task for name, dataset in selection.datasets.items()}
    for name in distinct(s.dataset for s in systems if task_of[s.dataset] == "relation"):
        number = f"Table {SCH_TABLES[name]}" if name in SCH_TABLES else "Tables 3 and 4"
        title = f"Relations: {dataset_title(selection, name)}, after the SCH paper's {number}"
        own = [system for system in systems if system.dataset == name]
        yield _table(results, own, f"relation-{name}", title, "relation")
    for task, title in _TITLES.items():
        if own := [system for system in systems if task_of[system.dataset] == task]:
            yield _table(results, own, task, title, task)
    if own := [s for s in systems if TASKS[s.task].labels_spans and s.metric == "accuracy"]:
        yield _table(results, own, "spans", "Classification of given spans", own[0].task)


def _table(results: Results, systems: list[System], name: str, title: str, task: str) -> Table:
    selection, rows, sets = results.selection, [], []
    for dataset in distinct(system.dataset for system in systems):
        own = [system for system in systems if system.dataset == dataset]
        for split in shown_splits(own[0]):
            found = [_measured(results, system, split) for system in own]
            if quoted := paper_figures(selection, dataset, split):
                sets.append(quoted)
                found = _beside(found, quoted, own)
            rows += [{"Dataset": dataset_title(selection, dataset, split)} | row for row in found]
    notes = score_notes(selection, systems)
    if any(row.get("Accuracy") and row.get("F1") for row in rows):
        notes.append("The F1 beside an accuracy is that of the positive class.")
    if any(row.get(SCORE_TITLES["accuracy_tiled"]) for row in rows):
        notes.append(
            "Where Accuracy-tiled is given, Accuracy counts spans that are not nodes of the tree "
            "as misses. Accuracy-tiled builds them from the nodes that tile them."
        )
    return Table(name, title, rows, [*notes, *quoted_notes(sets), *gap_notes(selection, task)])


def _measured(results: Results, system: System, split: str) -> Row:
    return {
        "Model": system.title,
        "Seeds": len(system.records),
        **{SCORE_TITLES[name]: results.score(system, split, name) for name in _SHOWN},
        "SCH gain": results.sch_gain(system, split),
    }


def _beside(measured: list[Row], quoted: Quoted, systems: list[System]) -> list[Row]:
    """Add the paper's figures, always in columns of their own, and rows for those we lack."""
    rows = {str(row["Model"]): row for row in measured}
    ran = {(s.model, s.loss) for s in systems if s.variant == DEFAULT_VARIANT}
    name = metrics.headline(systems[0].metric)
    for (model, loss), scores in quoted.systems.items():
        title = system_title(model, loss) + ("" if (model, loss) in ran else " (not run)")
        rows[title] = rows.get(title, {"Model": title}) | _quoted_cells(scores)
        if loss == "sch" and name in scores:
            gain = scores[name] - quoted.systems[model, "ce"][name]
            rows[title]["Quoted\nSCH gain"] = Number(gain, "+.1f")
    earlier: list[Row] = [
        {"Model": f"{work}, quoted"} | _quoted_cells(scores)
        for work, scores in quoted.prior_work.items()
    ]
    return [*rows.values(), *earlier]


def _quoted_cells(scores: Scores) -> Row:
    return {
        f"Quoted\n{SCORE_TITLES[name]}": Number(scores[name]) if name in scores else None
        for name in _SHOWN
    }

"""Scores on the span tasks, in the layout of the HTNN poster's two tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from treewise.analysis.systems import System, find, row_order, system_title
from treewise.config.selection import DEFAULT_VARIANT
from treewise.reporting.labels import SCORE_TITLES, dataset_title, gap_notes, paper_figures
from treewise.reporting.quoted import Quoted
from treewise.reporting.results import Results, shown_splits
from treewise.reporting.table import Number, Row, Table
from treewise.reporting.tables.notes import quoted_notes, score_notes

_PROBES = {"entity": "NEL", "role": "SRC", "coref": "COREF"}
_PROTOCOL = "F1-const counts only instances whose spans are nodes of the tree. F1-all counts the "
_PROBING_NOTES = (
    f"{_PROTOCOL}rest as misses, unless the model reads no tree.",
    "F1-tiled is not the paper's protocol: it builds those spans from the nodes that tile them.",
)


@dataclass(frozen=True)
class _Column:
    """A group of columns: one test set."""

    dataset: str
    split: str
    task: str
    title: str
    quoted: Quoted | None


def span_tables(results: Results, systems: Sequence[System]) -> Iterator[Table]:
    selection = results.selection
    layouts = [
        ("probing", "Probing (as the HTNN poster's first table)", tuple(_PROBES)),
        ("srl", "Semantic role labelling (as the HTNN poster's second table)", ("srl",)),
    ]
    for name, title, tasks in layouts:
        own = [
            system
            for task in tasks
            for system in systems
            if system.variant == DEFAULT_VARIANT
            and system.metric == "span-f1"
            and selection.datasets[system.dataset].settings.task == task
        ]
        if not own:
            continue
        probing = name == "probing"
        columns = list(_columns(results, own))
        scores = ("f1_const", "f1_all", "f1_tiled") if probing else ("f1_const", "f1_all")
        rows = [*_measured(results, own, columns, scores), *_quoted(columns)]
        notes = [*score_notes(selection, own)]
        notes += _PROBING_NOTES if probing else [f"{_PROTOCOL}rest as misses."]
        if [column.task for column in columns] == list(_PROBES):
            rows = [row | _averages(row, columns, scores) for row in rows]
            notes.append("AVG is the mean of the row's three figures.")
        notes += quoted_notes(column.quoted for column in columns if column.quoted)
        if not selection.datasets[own[0].dataset].settings.synthetic:
            notes += gap_notes(selection, *tasks)
        yield Table(name, title, rows, notes)


def _columns(results: Results, systems: list[System]) -> Iterator[_Column]:
    selection = results.selection
    for dataset, system in {system.dataset: system for system in systems}.items():
        task = selection.datasets[dataset].settings.task
        for split in shown_splits(system):
            title = dataset_title(selection, dataset, split)
            if (probe := _PROBES.get(task, "")) not in title.upper():
                title = f"{probe}: {title}"
            yield _Column(dataset, split, task, title, paper_figures(selection, dataset, split))


def _measured(
    results: Results, systems: list[System], columns: list[_Column], scores: Sequence[str]
) -> Iterator[Row]:
    for model, loss in dict.fromkeys((s.model, s.loss) for s in sorted(systems, key=row_order)):
        found = [find(systems, column.dataset, model, loss) for column in columns]
        seeds = [len(system.records) for system in found if system]
        row: Row = {
            "Model": system_title(model, loss),
            "Seeds": seeds[0] if len(set(seeds)) == 1 else " / ".join(map(str, seeds)),
        }
        for column, system in zip(columns, found, strict=True):
            for score in scores:
                row[_heading(column.title, score)] = results.score(system, column.split, score)
            row[f"{column.title}\nSCH gain"] = results.sch_gain(system, column.split)
        yield row


def _quoted(columns: list[_Column]) -> list[Row]:
    rows: dict[str, Row] = {}
    for column in columns:
        if column.quoted:
            figures = {system_title(*key): row for key, row in column.quoted.systems.items()}
            for title, scores in (figures | column.quoted.prior_work).items():
                row = rows.setdefault(title, {"Model": f"{title}, quoted"})
                row |= {_heading(column.title, n): Number(v, ".2f") for n, v in scores.items()}
    return list(rows.values())


def _averages(row: Row, columns: list[_Column], scores: Sequence[str]) -> Row:
    averages: Row = {}
    for score in scores:
        cells = [row.get(_heading(column.title, score)) for column in columns]
        values = [cell.value for cell in cells if isinstance(cell, Number)]
        complete = len(values) == len(cells)
        averages[_heading("AVG", score)] = Number(fmean(values), ".2f") if complete else None
    return averages


def _heading(group: str, score: str) -> str:
    return f"{group}\n{SCORE_TITLES[score]}"

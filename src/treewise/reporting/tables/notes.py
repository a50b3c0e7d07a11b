"""What a table of scores must say about its data and its runs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from treewise.analysis.systems import System
from treewise.config.selection import Selection
from treewise.corpus import metrics
from treewise.reporting.labels import data_facts, data_note, dataset_title, plain_title
from treewise.reporting.quoted import Quoted
from treewise.reporting.table import distinct

_AVERAGINGS = {
    "best": "the best checkpoint on dev",
    "weights": "the weight average of the best checkpoints on dev",
    "posteriors": "the posterior average of the best checkpoints on dev",
}
_DECIMAL = re.compile(r"(\d+\.\d+%?)")
_SPREAD = "Scores are in percent: mean ± standard deviation over seeds. One seed has no spread."
_POOLED = "A test score is of all the folds' decisions together; a spread needs two runs a fold"


def score_notes(
    selection: Selection, systems: Sequence[System], name_averaging: bool = True
) -> list[str]:
    def said(facts: Callable[[System], Iterable[str]]) -> Iterator[str]:
        return _attributed(selection, systems, facts)

    return [
        _SPREAD,
        *said(lambda system: [_POOLED] * bool(system.record.settings.get("folds"))),
        *said(lambda system: [f"Metric: {metrics.TITLES[system.metric]}"]),
        *said(lambda system: [f"Scored with {_AVERAGINGS[system.averaging]}"] * name_averaging),
        *data_notes(selection, (system.dataset for system in systems)),
        *_attributed(selection, [s for s in systems if s.record.trees], _trees),
        *said(_search),
        *said(_run_notes),
    ]


def data_notes(selection: Selection, datasets: Iterable[str]) -> list[str]:
    """A fact that holds of several datasets is said once."""
    names = distinct(datasets)
    holders: dict[str, list[str]] = {}
    for name in names:
        for fact in data_facts(selection.datasets[name]):
            entry = plain_title(selection, name) + fact.detail
            holders.setdefault(fact.of_several, []).append(entry)
    shared = {said: some for said, found in holders.items() if len(some := distinct(found)) > 1}
    return [
        *(f"{said}: {'; '.join(some)}." for said, some in shared.items()),
        *distinct(data_note(selection, name, shared) for name in names),
    ]


def quoted_notes(sets: Iterable[Quoted]) -> list[str]:
    return distinct(
        note
        for quoted in sets
        for note in (f"Quoted figures are from {quoted.source}, not measured here.", *quoted.notes)
    )


def _trees(system: System) -> list[str]:
    return [f"Trees: {system.record.trees}"]


def _run_notes(system: System) -> Iterator[str]:
    """Notes that differ between seeds only in a figure become one, with its range."""
    figures: dict[tuple[str, str], list[str]] = {}
    for note in (note for run in system.records.values() for note in run.notes):
        start, figure, end = [*_DECIMAL.split(note, maxsplit=1), "", ""][:3]
        figures.setdefault((start, end), []).append(figure)
    for (start, end), found in figures.items():
        ordered = sorted(distinct(found), key=lambda figure: float(figure.rstrip("%")))
        yield start + " to ".join(distinct(ordered[:1] + ordered[-1:])) + end


def _search(system: System) -> Iterator[str]:
    for key, value in system.searched.items() if system.search else ():
        tried = ", ".join(distinct(_shown(other.searched[key]) for other in system.search))
        yield f"{key.capitalize()} {_shown(value)} was chosen on dev from {tried}"


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _attributed(
    selection: Selection, systems: Sequence[System], facts: Callable[[System], Iterable[str]]
) -> Iterator[str]:
    """Each fact once, with the rows that it holds for unless it holds for all."""
    holders: dict[str, list[System]] = {}
    for system in systems:
        for fact in distinct(facts(system)):
            holders.setdefault(fact.rstrip("."), []).append(system)
    several = len({system.dataset for system in systems}) > 1
    for fact, some in holders.items():
        if len(some) == len(systems):
            yield f"{fact}."
            continue
        places = []
        for dataset in distinct(system.dataset for system in some):
            rows = [system.title for system in some if system.dataset == dataset]
            whole = len(rows) == sum(system.dataset == dataset for system in systems)
            parts = [dataset_title(selection, dataset) * several, "" if whole else ", ".join(rows)]
            places.append(": ".join(filter(None, parts)))
        yield f"{fact}. Applies to {'; '.join(places)}."

"""What a table of scores must say about its data and its runs."""

import re
from collections.abc import Iterable, Iterator, Sequence

from treewise.analysis.systems import System
from treewise.config.selection import Selection
from treewise.corpus import metrics
from treewise.reporting.labels import data_note, dataset_title
from treewise.reporting.table import distinct

_AVERAGINGS = {
    "best": "the best checkpoint on dev",
    "weights": "the weight average of the best checkpoints on dev",
    "posteriors": "the posterior average of the best checkpoints on dev",
}
_DECIMAL = re.compile(r"(\d+\.\d+%?)")
_SPREAD = "Scores are in percent: mean ± standard deviation over seeds. One seed has no spread."
_POOLED = "A test score is of all the folds' decisions together; a spread needs two runs a fold"


def score_notes(selection: Selection, systems: Sequence[System]) -> list[str]:
    """Each fact once, with the rows that it holds for unless it holds for all."""
    holders: dict[str, list[System]] = {}
    for system in systems:
        for fact in distinct(_facts(system)):
            holders.setdefault(fact.rstrip("."), []).append(system)
    notes = [_SPREAD, *data_notes(selection, (system.dataset for system in systems))]
    for fact, some in holders.items():
        if len(some) == len(systems):
            notes.append(f"{fact}.")
        else:
            notes.append(f"{fact}. Applies to {'; '.join(_places(selection, some, systems))}.")
    return [*notes, *pruning_notes(systems)]


def pruning_notes(systems: Sequence[System]) -> list[str]:
    """Where rows that look alike differ in more than their encoders."""
    networks = [system for system in systems if "hidden_layer" in system.record.settings]
    pruned = [system for system in networks if system.record.settings.get("prune") is not None]
    rows = {(system.dataset, system.variant) for system in pruned}
    if not any(
        "prune" not in s.record.settings and (s.dataset, s.variant) in rows for s in networks
    ):
        return []
    return [
        "The models over given dependencies see only the words near the path between the entities. "
        "The others cannot be pruned, so part of a difference is due to that; the setting "
        "`prune: null` compares them on whole sentences."
    ]


def data_notes(selection: Selection, datasets: Iterable[str]) -> list[str]:
    return distinct(data_note(selection, name) for name in datasets)


def _facts(system: System) -> Iterator[str]:
    if system.record.settings.get("folds"):
        yield _POOLED
    yield f"Metric: {metrics.TITLES[system.metric]}"
    if system.is_neural:
        yield f"Scored with {_AVERAGINGS[system.averaging]}"
    if system.record.trees:
        yield f"Trees: {system.record.trees}"
    for key, value in system.searched.items() if system.search else ():
        tried = ", ".join(distinct(setting_text(other.searched[key]) for other in system.search))
        yield f"{key.capitalize()} {setting_text(value)} was chosen on dev from {tried}"
    yield from _run_notes(system)


def _run_notes(system: System) -> Iterator[str]:
    """Notes that differ between seeds only in a figure become one, with its range."""
    figures: dict[tuple[str, str], list[str]] = {}
    for note in (note for run in system.records.values() for note in run.notes):
        start, figure, end = [*_DECIMAL.split(note, maxsplit=1), "", ""][:3]
        figures.setdefault((start, end), []).append(figure)
    for (start, end), found in figures.items():
        ordered = sorted(distinct(found), key=lambda figure: float(figure.rstrip("%")))
        yield start + " to ".join(distinct(ordered[:1] + ordered[-1:])) + end


def setting_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _places(selection: Selection, some: list[System], systems: Sequence[System]) -> Iterator[str]:
    several = len({system.dataset for system in systems}) > 1
    for dataset in distinct(system.dataset for system in some):
        titles = [system.title for system in some if system.dataset == dataset]
        if len(titles) == sum(system.dataset == dataset for system in systems):
            yield dataset_title(selection, dataset)
        elif several:
            yield f"{dataset_title(selection, dataset)}: {', '.join(titles)}"
        else:
            yield ", ".join(titles)

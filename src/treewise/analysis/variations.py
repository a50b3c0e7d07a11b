"""A system again, with one setting changed. Variants may have any name, so settings decide."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Study
from treewise.analysis.systems import System, find
from treewise.config.run import GIVEN, Run
from treewise.config.selection import DEFAULT_VARIANT


def varied(study: Study, treatment: System, setting: str) -> list[System]:
    """The systems that differ from the treatment in this setting alone, ordered by it."""

    def others(system: System) -> dict[str, Any]:
        ignored = {"seed", "fold", setting, *treatment.searched}
        settings = system.record.settings | {"model": system.model, "loss": system.loss}
        return {key: value for key, value in settings.items() if key not in ignored}

    found = {
        system.record.settings.get(setting): system
        for system in study.systems_of(treatment.dataset)
        if others(system) == others(treatment)
    }
    found.pop(treatment.record.settings.get(setting), None)
    return [found[value] for value in sorted(found, key=lambda value: (value is None, value))]


def base_of(study: Study, system: System) -> System | None:
    """The first of its model's earlier rows that differs in one setting; or else the default."""
    variants = [
        run.variant
        for run in study.selection.runs
        if (run.dataset, run.model, run.loss) == (system.dataset, system.model, system.loss)
    ]

    def row(variant: str) -> System | None:
        return find(study.systems, system.dataset, system.model, system.loss, variant)

    for other in filter(None, map(row, dict.fromkeys(variants[: variants.index(system.variant)]))):
        if len({key for key, _ in _settings(other) ^ _settings(system)}) == 1:
            return other
    return None if system.variant == DEFAULT_VARIANT else row(DEFAULT_VARIANT)


def _settings(system: System) -> set[tuple[str, str]]:
    """Defaults are left out, as the record of an older release lacks the newer settings."""
    run = Run.of(system.task, system.model, system.loss, 0, system.record.settings)
    return {(key, repr(value)) for key, value in run.changed().items()}


def by_train_size(study: Study, answer: Answer) -> list[Answer]:
    """The answer at each size, the smallest first. Empty if there is only this one."""
    sizes = varied(study, answer.treatment, "train_size")
    if not (found := [one for one in study.answers if one.treatment in sizes and one.against_flat]):
        return []
    return sorted([*found, answer], key=lambda one: train_size(one) or float("inf"))


def train_size(answer: Answer) -> int | None:
    return answer.treatment.record.settings.get("train_size")


def attachment(system: System) -> float | None:
    """The percent of the parses' heads or brackets that its trees kept."""
    if not system.is_control:
        return 100.0
    return _mean(record.attachment for record in system.records.values())


def agreement(system: System) -> float | None:
    """The percent of the corpus's own heads or brackets that its parser's trees have."""
    return _mean(record.agreement for record in system.records.values())


def _mean(scores: Iterable[float | None]) -> float | None:
    known = [score for score in scores if score is not None]
    return fmean(known) if known else None


@dataclass(frozen=True)
class TreeQuality:
    """A system, and how much of the best trees it was given."""

    system: System
    kept: float  # percent of heads or brackets
    parser: str = ""  # if its trees are a parser's, and not redrawn

    @property
    def name(self) -> str:
        redrawn = self.system.corruption
        return self.parser or (f"{redrawn:.0%} redrawn" if redrawn else "As parsed")


def by_tree_quality(study: Study, system: System) -> list[TreeQuality]:
    """It and its corrupted runs; then other parsers, if it reads the trees they are scored on."""
    if system.is_control or not (noisy := varied(study, system, "corruption")):
        return []
    found = [TreeQuality(s, kept) for s in (system, *noisy) if (kept := attachment(s)) is not None]
    if system.record.settings.get("parser") == GIVEN:
        for other in varied(study, system, "parser"):
            if (kept := agreement(other)) is not None:
                found.append(TreeQuality(other, kept, other.record.settings["parser"]))
    return found

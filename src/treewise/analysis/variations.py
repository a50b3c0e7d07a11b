"""A system again, with one setting changed. Variants may have any name, so settings decide."""

from typing import Any

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Study
from treewise.analysis.systems import System, find
from treewise.config.run import Run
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
    scores = [r.attachment for r in system.records.values() if r.attachment is not None]
    return sum(scores) / len(scores) if scores else None

"""Does syntax help? Two contrasts decide: a treatment less its flat twin, and less its control."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from treewise.analysis.changes import Change, changes
from treewise.analysis.significance import MIN_SEEDS, Estimate
from treewise.analysis.systems import System, Tables
from treewise.config.selection import DEFAULT_VARIANT, FLAT_TWIN, LOCAL_CONTROL, SelectedDataset

Outcome = Literal["helps", "hurts", "no-meaningful-effect", "undecided"]
Gain = Callable[[System, System, str], Estimate]  # of a treatment over a control, on a split


@dataclass(frozen=True)
class Answer:
    """Scores, gains and the margin are in points."""

    dataset: str  # its key in `Selection.datasets`
    split: str  # the first test set, or dev if there is none
    treatment: System
    flat: System | None
    control: System | None
    floors: list[System]
    primary: bool
    seeds: int
    margin: float
    against_flat: Estimate | None = None
    against_control: Estimate | None = None
    answer: Outcome = "undecided"
    detectable: float | None = None  # the smallest gain that each contrast finds at 80% power
    floor: System | None = None  # the best of the floors
    against_floor: Estimate | None = None
    untagged: System | None = None  # the flat twin without its tags
    tags: Estimate | None = None  # the flat twin less that

    @property
    def arms(self) -> list[System]:
        return [arm for arm in (self.treatment, self.flat, self.control) if arm]

    @cached_property
    def tables(self) -> list[Tables]:
        """Each arm's decisions."""
        return [arm.counted(self.split) for arm in self.arms]

    @cached_property
    def changes(self) -> list[Change]:
        """What the trees fixed and broke. It takes all three arms."""
        return changes(*self.tables)


def outcome(flat: Estimate, control: Estimate, margin: float) -> Outcome:
    if min(flat.seeds, control.seeds) < MIN_SEEDS:
        return "undecided"
    lows, highs = zip(flat.interval, control.interval, strict=True)
    if min(lows) > 0:
        return "helps"
    if highs[0] < 0:
        return "hurts"
    return "no-meaningful-effect" if min(highs) < margin else "undecided"


def answers_of(data: SelectedDataset, systems: list[System], gain: Gain) -> list[Answer]:
    """One for each system that has both arms, and at least one. The first is the primary one."""
    found = [_with_arms(data, systems, system) for system in systems if not system.is_control]
    found = found or [_with_arms(data, systems, systems[0])]

    def precedence(answer: Answer) -> tuple[bool, ...]:  # then table order, and never a score
        system = answer.treatment
        is_default = system.variant == DEFAULT_VARIANT
        is_declared = system.part == "treatment"
        reads_parses = system.kind.reads_trees()
        has_arms = len(answer.arms) == 3
        return is_declared, has_arms, is_default, reads_parses, not system.is_floor

    first = max(found, key=precedence)
    others = [answer for answer in found if answer is not first and len(answer.arms) == 3]
    return [_measured(one, gain) for one in (replace(first, primary=True), *others)]


def _with_arms(data: SelectedDataset, systems: list[System], treatment: System) -> Answer:
    wanted = treatment.model, treatment.loss, treatment.variant
    repeats = [s for s in systems if (s.model, s.loss, s.control_of) == wanted]
    controls = {s.trees: s for s in repeats if s.part == "control" and not s.corruption}
    flat, control = controls.get(FLAT_TWIN), controls.get(LOCAL_CONTROL)
    return Answer(
        dataset=treatment.dataset,
        split=treatment.shown_splits[0],
        treatment=treatment,
        flat=flat,
        control=control,
        floors=[*_floors(systems, treatment)],
        primary=False,
        seeds=min(len(arm.records) for arm in (treatment, flat, control) if arm),
        margin=data.margin,
        untagged=next((s for s in repeats if s.part == "untagged"), None),
    )


def _floors(systems: list[System], treatment: System) -> Iterator[System]:
    """Each kind of floor once, trained on as many examples as the treatment."""
    size = treatment.record.settings.get("train_size")
    like = [s for s in systems if s.is_floor and s.record.settings.get("train_size") == size]
    for model in dict.fromkeys(system.model for system in like if system is not treatment):
        own = [system for system in like if system.model == model]
        yield next((system for system in own if system.variant == treatment.variant), own[0])


def _measured(answer: Answer, gain: Gain) -> Answer:
    treatment, split = answer.treatment, answer.split
    if not treatment.test_splits:
        return answer
    if answer.floors and not treatment.is_floor:
        floor = max(answer.floors, key=lambda system: system.mean_score(split))
        answer = replace(answer, floor=floor, against_floor=gain(treatment, floor, split))
    if not (answer.flat and answer.control):
        return answer
    flat, control = gain(treatment, answer.flat, split), gain(treatment, answer.control, split)
    detectable = max(flat.detectable, control.detectable)
    return replace(
        answer,
        against_flat=flat,
        against_control=control,
        answer=outcome(flat, control, answer.margin),
        detectable=detectable if math.isfinite(detectable) else None,
        tags=gain(answer.flat, answer.untagged, split) if answer.untagged else None,
    )

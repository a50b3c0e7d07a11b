"""Does syntax help? Two contrasts decide: a treatment less its flat twin, and less its control."""

from dataclasses import dataclass
from typing import Literal

from treewise.analysis.significance import MIN_SEEDS, Estimate
from treewise.analysis.systems import System

Outcome = Literal["helps", "hurts", "no-meaningful-effect", "undecided"]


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
    detectable: float | None = None  # the smallest gain found at 80% power


def outcome(flat: Estimate, control: Estimate, margin: float) -> Outcome:
    if min(flat.seeds, control.seeds) < MIN_SEEDS:
        return "undecided"
    if min(flat.interval[0], control.interval[0]) > 0:
        return "helps"
    if flat.interval[1] < 0:
        return "hurts"
    if min(flat.interval[1], control.interval[1]) < margin:
        return "no-meaningful-effect"
    return "undecided"

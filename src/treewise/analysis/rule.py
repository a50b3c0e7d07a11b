"""The rule that turns evidence into an answer, whichever test the evidence comes from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol, get_args

Outcome = Literal["helps", "hurts", "no-meaningful-effect", "undecided"]
# Of several reasons, the first is given: a model that has not converged often fails for that.
Reason = Literal[
    "missing-arm", "leakage", "not-converged", "model-failed", "too-few-seeds", "control", "wide"
]


class Gain(Protocol):
    """In points, with its 95% interval."""

    @property
    def value(self) -> float: ...

    @property
    def interval(self) -> tuple[float, float]: ...


@dataclass(frozen=True)
class Evidence:
    gain: Gain | None  # the model with syntax less the best one without; None if it was not tested
    margin: float
    beats_control: bool = True  # it also gains over made-up trees
    flaws: Mapping[Reason, str] = field(default_factory=dict)  # each with a sentence that says it
    can_hurt: bool = True  # false where the model could simply ignore the syntax


def judge(evidence: Evidence) -> tuple[Outcome, Reason | None]:
    if evidence.gain is None:
        return "undecided", "missing-arm"
    if evidence.flaws:
        return "undecided", min(evidence.flaws, key=get_args(Reason).index)
    low, high = evidence.gain.interval
    if high < 0 and evidence.can_hurt:
        return "hurts", None
    if high < evidence.margin:
        return "no-meaningful-effect", None
    if low <= 0:
        return "undecided", "wide"
    return ("helps", None) if evidence.beats_control else ("undecided", "control")

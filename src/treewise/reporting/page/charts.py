"""Where the marks of a chart go, in percent: a chart stretches, and its text does not."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from treewise.analysis.significance import Estimate
from treewise.reporting.verdict import shown

_MOST_STEPS = 5


@dataclass(frozen=True)
class Axis:
    ticks: list[float]

    @classmethod
    def over(cls, values: Iterable[float]) -> "Axis":
        """Round ticks that enclose the values, and at least one point."""
        given = list(values)
        low, high = min(given), max(given)
        low = min(low, high - 1) if high >= 1 or low < 0 else low
        high = max(high, low + 1)
        steps = (digit * 10.0**power for power in range(-1, 4) for digit in (1, 2, 5))
        step = next(s for s in steps if math.ceil(high / s) - math.floor(low / s) <= _MOST_STEPS)
        return cls([n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)])

    def share(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


@dataclass(frozen=True)
class Mark:
    name: str
    note: str
    value: float
    interval: tuple[float, float]
    figure: str  # the value and the interval, in words
    tone: str = ""  # "for" and "against" are clear of zero; "main" is the treatment
    across: float = 0.0  # its place on a curve's horizontal axis

    @classmethod
    def of_score(cls, name: str, note: str, score: Estimate, tone: str = "") -> "Mark":
        low, high = score.interval
        figure = f"{score.value:.1f} ({low:.1f} to {high:.1f})"
        return cls(name, note, score.value, (low, high), figure, tone)

    @classmethod
    def of_gain(cls, name: str, note: str, gain: Estimate) -> "Mark":
        low, high = gain.interval
        tone = "for" if low > 0 else "against" if high < 0 else ""
        return cls(name, note, gain.value, (low, high), shown(gain), tone)


@dataclass(frozen=True)
class Chart:
    marks: list[Mark]
    zero: bool = False
    rule: float | None = None  # a dashed line, such as the margin

    @property
    def axis(self) -> Axis:
        lines = [0.0] * self.zero + ([] if self.rule is None else [self.rule])
        return Axis.over([*lines, *(end for mark in self.marks for end in mark.interval)])

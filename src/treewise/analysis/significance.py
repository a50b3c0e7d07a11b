"""An estimate with Student's interval, and the correction for many tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit

ALPHA = 0.05
POWER = 0.8
MIN_SEEDS = 3  # for a verdict


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # standard error
    freedom: float
    seeds: int  # of the side that has the fewest
    examples: float
    limit: float = math.inf  # the most that the quantity can be, such as 1 for a correlation
    least: float = -math.inf
    groups: float = math.inf  # of the examples

    @classmethod
    def exact(cls, value: float, seeds: int) -> "Estimate":
        """A quantity that is counted, and owes nothing to the choice of examples."""
        return cls(value, 0.0, math.inf, seeds, math.inf)

    def less(self, amount: float) -> "Estimate":
        limit, least = self.limit - amount, self.least - amount
        return replace(self, value=self.value - amount, limit=limit, least=least)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval, not corrected for the number of comparisons."""
        reach = float(stdtrit(self.freedom, 1 - ALPHA / 2)) * self.error
        return max(self.value - reach, self.least), min(self.value + reach, self.limit)

    @property
    def detectable(self) -> float:
        """The smallest true value that the test would tell from zero at 80% power, or infinity."""
        size = float(stdtrit(self.freedom, [1 - ALPHA / 2, POWER]).sum()) * self.error
        return size if size <= self.limit and self.least_p < ALPHA else math.inf

    @property
    def least_p(self) -> float:
        """A few groups that all agree have no variance, yet say no more than a sign test would."""
        return min(0.5 ** (min(self.examples, self.groups) - 1), 1.0)

    def p_value(self, null: float = 0.0) -> float:
        """Two-sided, against a true value of `null`."""
        distance = abs(self.value - null)
        if distance < 1e-9:
            return 1.0
        tails = 2 * float(stdtr(self.freedom, -distance / self.error)) if self.error else 0.0
        return max(tails, self.least_p)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values corrected for their number, by Holm's step-down method."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1.0)[np.argsort(order)].tolist()

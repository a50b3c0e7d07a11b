"""An estimate whose variance has two sources: the test data, and the training runs.

Resampling the data gives the first. Percentiles of resampled seeds are far too narrow when there
are three, so the runs' share is taken in closed form, and the interval is Student's, with the
degrees of freedom of Welch and Satterthwaite. (Sellam et al., 2022, resample both.)
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from treewise.corpus.metrics import Floats

RESAMPLES = 1000
ALPHA = 0.05
POWER = 0.8
MIN_SEEDS = 3  # for a verdict
_BLOCK_CELLS = 2_000_000


class Variance(NamedTuple):
    """The parts of a squared error, by what would shrink them."""

    data: float = 0.0  # more test data
    runs: float = 0.0  # more seeds
    either: float = 0.0  # runs that differ on single examples


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # standard error
    freedom: float
    seeds: int  # of the side that has the fewest
    examples: float
    limit: float = math.inf  # of the quantity's size, such as 1 for a correlation
    least: float = -math.inf  # such as 0 for a score
    groups: float = math.inf  # of the examples, if groups were resampled
    variance: Variance = field(default_factory=Variance)

    @classmethod
    def exact(cls, value: float, seeds: int) -> "Estimate":
        """A quantity that is counted, and owes nothing to the choice of examples."""
        return cls(value, 0.0, math.inf, seeds, math.inf)

    def less(self, constant: float) -> "Estimate":
        return replace(self, value=self.value - constant)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval, not corrected for the number of comparisons."""
        reach = float(stdtrit(self.freedom, 1 - ALPHA / 2)) * self.error
        low = max(self.value - reach, -self.limit, self.least)
        return low, min(self.value + reach, self.limit)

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


class Spread(NamedTuple):
    """How much runs differ, as the variance of their mean."""

    seen: float
    noise: float  # what their differences on single examples would make it
    freedom: int


def error_and_freedom(
    variance: Variance, data_freedom: float, spreads: Sequence[Spread]
) -> tuple[float, float]:
    """Both are continuous in every argument, and so p is."""
    total = sum(variance)
    if total < 1e-18:
        return 0.0, data_freedom
    doubt = sum(spread.seen**2 / spread.freedom for spread in spreads)
    return math.sqrt(total), min(data_freedom, total**2 / doubt if doubt else math.inf)


def split_variance(by_data: float, spreads: Sequence[Spread]) -> Variance:
    """`by_data` is what resampling the data gave, and `spreads` has one for each system."""
    seen, noise = sum(s.seen for s in spreads), sum(s.noise for s in spreads)
    # The noise is in both of the others, and counts once. Seeds that agree better than it allows
    # do so by luck, and narrow nothing.
    return Variance(max(by_data - noise, 0.0), max(seen - noise, 0.0), noise)


def resampling_weights(examples: int, resamples: int = RESAMPLES) -> Iterator[Floats]:
    """How often each example is drawn, in blocks of rows. The first row is the test set itself."""
    generator = np.random.default_rng(0)
    yield np.ones((1, examples))
    block = max(1, _BLOCK_CELLS // examples)
    for start in range(0, resamples, block):
        draws = generator.integers(examples, size=(min(block, resamples - start), examples))
        yield np.array([np.bincount(row, minlength=examples) for row in draws], dtype=float)


def estimate(terms: Sequence[Floats], examples: int) -> Estimate:
    """The sum of the terms' means over seeds, by the bootstrap.

    A term has a row for each seed: a statistic on the test set itself, then on its resamples.
    `[a, -b]` is the gain of one system over another; `[a - b]` compares two readings of one.
    """
    total = np.sum([term.mean(axis=0) for term in terms], axis=0)
    spreads = [_spread(term) for term in terms if len(term) > 1]
    variance = split_variance(total[1:].var(ddof=1), spreads)
    error, freedom = error_and_freedom(variance, max(examples - 1, 1), spreads)
    seeds = min(map(len, terms))
    return Estimate(float(total[0]), error, float(freedom), seeds, examples, variance=variance)


def _spread(term: Floats) -> Spread:
    seeds = len(term)
    deviations = term[:, 1:] - term[:, 1:].mean(axis=0)
    noise = deviations.var(axis=1, ddof=1).sum() / (seeds - 1)
    return Spread(term[:, 0].var(ddof=1) / seeds, noise / seeds, seeds - 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values corrected for their number, by Holm's step-down method."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1.0)[np.argsort(order)].tolist()

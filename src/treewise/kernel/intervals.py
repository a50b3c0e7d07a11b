"""Gains with their 95% intervals, in bits and in the metric. Groups are the independent units."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from treewise.corpus.metrics import headline, lowest, scores_from_counts, tally
from treewise.kernel.decisions import Decisions
from treewise.kernel.readings import Array
from treewise.kernel.stack import Arm

# Held-out predictions share their training data, which no spread among them shows.
SHARED_TRAINING = 2.0
_VARIANCE_PER_BIT = (2 / math.log(2), 6 / math.log(2))  # the least is that of a true model
# Without these two, the interval missed the gain on new data too often.
_WIDENING = 1.1
_WORST_CHARGE = 1.5  # what ill-fitted weights may cost there, in charges
_RATE_DOUBT = 1.25  # the factor by which the points that a bit is worth may be off
_LOW_DOUBT = 2.0  # the same for a low end above zero: bits may be saved without a decision changing
_FLIPS = 0.05  # of the measured interval's width
_UNSEEN_DISAGREEMENTS = 2  # so that arms that always agree still get an interval


@dataclass(frozen=True)
class Gain:
    gain: float
    low: float
    high: float

    @property
    def value(self) -> float:
        return self.gain

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high


def charge(better: Arm, worse: Arm) -> float:
    """In bits, for the further weights that `better` fitted to the decisions that score it."""
    further = len(better.stack.weights) - len(worse.stack.weights)
    return further / (float(better.decisions.weights.sum()) * math.log(2))


def stacked_bits(better: Arm, worse: Arm) -> Gain:
    """For held-out arms of which one has the other's views and more.

    Such a gain is a quadratic form, whose square root has about constant variance. This interval
    is a heuristic, and benchmarks/quick_test.py measures its coverage.
    """
    decisions, savings = better.decisions, worse.losses - better.losses
    count, gain = decisions.weights.sum(), max(worse.bits - better.bits, 1e-12)
    if_independent = _variance(savings, decisions.weights, np.arange(len(decisions)))
    by_groups = _variance(savings, decisions.weights, decisions.groups)
    clustering = by_groups / if_independent if by_groups > if_independent > 0 else 1.0
    per_bit = np.clip(count * if_independent / gain, *_VARIANCE_PER_BIT) * clustering
    half = _WIDENING * _quantile(decisions) / 2 * math.sqrt(SHARED_TRAINING * per_bit / count)
    root, paid = math.sqrt(gain), charge(better, worse)
    low = max(root - half, 0) ** 2 - _WORST_CHARGE * clustering * paid
    return Gain(gain - paid, low, (root + half) ** 2)


def paired_bits(better: Arm, worse: Arm, inflation: float, slack: float) -> Gain:
    """An ordinary interval. `slack` widens it, or two stacks that ignore a view would get none."""
    decisions, gain = better.decisions, worse.bits - better.bits
    variance = _variance(worse.losses - better.losses, decisions.weights, decisions.groups)
    half = _quantile(decisions) * math.sqrt(inflation * variance) + slack
    return Gain(gain, gain - half, gain + half)


def measured_points(better: Arm, worse: Arm, inflation: float) -> Gain:
    """The plain change in the metric, with a jackknife over the groups."""
    metric, decisions = better.metric, better.decisions
    whole, without = [], []
    for arm in better, worse:
        counts = tally(metric, decisions.gold, arm.predicted, decisions.groups.tolist()).counts
        total = counts.sum(axis=0)
        whole.append(float(scores_from_counts(metric, total)[headline(metric)]))
        without.append(scores_from_counts(metric, total - counts)[headline(metric)])
    gain, changes = whole[0] - whole[1], without[0] - without[1]
    step = 100 / max(total[:, 2].sum(), 1)
    variance = inflation * (len(changes) - 1) * changes.var() + _UNSEEN_DISAGREEMENTS * step**2
    half, most = _quantile(decisions) * math.sqrt(variance), 100 - lowest(metric)
    return Gain(gain, max(gain - half, -most), min(gain + half, most))


def converted_points(bits: Gain, measured: Gain, rate: float) -> Gain:
    """An estimate of the change in the metric. It excludes zero just when the bits do."""
    low = min(bits.low * rate * _RATE_DOUBT, bits.low * rate / _LOW_DOUBT)
    high = max(bits.high * rate * _RATE_DOUBT, bits.high * rate / _RATE_DOUBT)
    if low <= 0:  # views that add no bits still flip some decisions
        low -= _FLIPS * (measured.high - measured.low)
    return Gain(bits.gain * rate, low, high)


def _variance(values: Array, weights: Array, groups: Array) -> float:
    """Of the weighted mean."""
    sums = np.bincount(groups, weights * (values - np.average(values, weights=weights)))
    return float(sums @ sums / weights.sum() ** 2 * len(sums) / max(len(sums) - 1, 1))


def _quantile(decisions: Decisions) -> float:
    """Groups of unequal size are worth fewer of equal size (Kish's count)."""
    sizes = np.bincount(decisions.groups, decisions.weights)
    return float(stdtrit(max(sizes.sum() ** 2 / (sizes @ sizes) - 1, 1), 0.975))

"""How many more seeds, or how much more data, would decide an undecided answer."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from scipy.special import stdtrit

from treewise.analysis.significance import ALPHA, MIN_SEEDS, POWER, Estimate

MOST_SEEDS, MOST_DATA = 100, 100
_SEEDS = (MIN_SEEDS, 5, 8, 10, 15, 20, 30, 50, MOST_SEEDS)
_TIMES_THE_DATA = (1, 1.5, 2, 3, 5, 10, 20, 50, MOST_DATA)


@dataclass(frozen=True)
class Remedy:
    seeds: int  # in all
    data: float  # as a multiple of the examples that were tested on


def remedy(
    gains: Sequence[Estimate], decides: Callable[..., bool], folds: int = 1
) -> Remedy | None:
    """The least that `decides(*gains)` at 80% power, if the gains stay. Seeds come before data."""
    now = min(gain.seeds for gain in gains)
    seeds = [now, *(n + -n % folds for n in _SEEDS if n > now)]  # each fold gets as many
    tried = (Remedy(count, times) for times in _TIMES_THE_DATA for count in seeds)
    found = (r for r in tried if decides(*(_foreseen(gain, r) for gain in gains)))
    return min(found, key=lambda more: (more.data > 1, more.seeds * more.data), default=None)


def _foreseen(gain: Estimate, more: Remedy) -> Estimate:
    data, runs, either = gain.variance
    seeds, groups = max(more.seeds, gain.seeds), gain.groups * more.data
    times = seeds / gain.seeds
    by_data, by_runs = (data + either / times) / more.data, runs / times
    total = by_data + by_runs
    freedom = total**2 / (by_data**2 / (groups - 1) + by_runs**2 / max(seeds - 1, 1))
    # An interval that only just clears its bound does so in half of all studies.
    widening = 1 + float(stdtrit(freedom, POWER) / stdtrit(freedom, 1 - ALPHA / 2))
    return replace(gain, error=widening * math.sqrt(total), freedom=freedom, seeds=seeds)

"""The test of a difference in scores: each group of examples is left out in turn.

The jackknife draws no random numbers and reads only the systems that it compares, so no other
system can change a result. With few groups it errs on the safe side, where the bootstrap does not.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from treewise.analysis.significance import (
    ALPHA,
    Estimate,
    Spread,
    error_and_freedom,
    split_variance,
)
from treewise.corpus.metrics import Floats, headline, lowest, scores_from_counts, tally

# An example that is tested in one fold is trained on in the others, which no spread within one
# study shows (Bengio and Grandvalet, 2004). benchmarks/coverage.py checks this factor.
SHARED_TRAINING = 2.0
_UNSEEN_DISAGREEMENTS = 2  # one each way, so that systems that always agree still get an interval


@dataclass(frozen=True)
class Scored:
    """One system's headline scores, and how they change as each group is left out."""

    groups: pd.Index
    scores: Floats  # [rounds]
    changes: Floats  # [rounds, groups]
    sizes: Floats  # [groups]: the gold labels that the metric counts
    step: float  # about what one decision is worth, in points
    examples: int
    seeds: int
    folds: NDArray[np.int64] | None = None  # [groups], from 1: where each was tested
    is_random: bool = True  # false if other seeds would give the same
    runs: Hashable = field(default_factory=object)  # two readings of the same runs share it
    lowest: float = 0.0  # score that there can be

    @classmethod
    def of(
        cls, metric: str, tables: Sequence[pd.DataFrame], group_of: Mapping[str, int]
    ) -> "Scored":
        """From a decision table for each seed. Tables pooled over folds have a column `fold`."""
        # In span tasks a run may have no row for an example, so take the examples of all.
        rows = pd.concat([table.filter(["example", "fold"]) for table in tables])
        rows = rows.drop_duplicates("example")
        examples = pd.Index(rows["example"])
        codes, groups = pd.factorize(
            pd.Index([group_of[id] for id in examples.tolist()]), sort=True
        )

        def counted(table: pd.DataFrame) -> Floats:
            places = codes[examples.get_indexer(table["example"])]
            found = tally(metric, table["gold"].tolist(), table["predicted"].tolist(), places)
            counts = found.counts[: len(groups)]
            return np.pad(counts, ((0, len(groups) - len(counts)), (0, 0), (0, 0)))

        scores, changes = zip(*(left_out(metric, counted(table)) for table in tables), strict=True)
        gold, folds = counted(tables[0])[..., 2], None
        if "fold" in rows:
            folds = np.zeros(len(groups), dtype=np.int64)
            folds[codes] = rows["fold"]
        arrays = np.array(scores), np.array(changes), gold.sum(axis=1)
        step = _step(metric, gold.sum(axis=0))
        return cls(groups, *arrays, step, len(examples), len(tables), folds, lowest=lowest(metric))

    def over(self, groups: pd.Index) -> "Scored":
        """With further groups, on which it has no decisions."""
        if groups is self.groups:
            return self
        places = groups.get_indexer(self.groups)

        def spread_out(values: NDArray) -> NDArray:
            wider = np.zeros((*values.shape[:-1], len(groups)), dtype=values.dtype)
            wider[..., places] = values
            return wider

        folds = None if self.folds is None else spread_out(self.folds)
        changes, sizes = spread_out(self.changes), spread_out(self.sizes)
        return replace(self, groups=groups, changes=changes, sizes=sizes, folds=folds)


def left_out(metric: str, counts: Floats) -> tuple[Floats, Floats]:
    """From counts [..., groups, labels, 3]: the score, and its change without each group."""
    total = counts.sum(axis=-3, keepdims=True)
    whole, rest = (scores_from_counts(metric, c)[headline(metric)] for c in (total, total - counts))
    return whole[..., 0], rest - whole


def _step(metric: str, gold: Floats) -> float:
    """The root mean square over decisions; one of a rare class is worth more in a macro-average."""
    gold = gold[gold > 0]
    if not len(gold):
        return 100.0
    # A correlation is about the mean recall, stretched so that chance is 0.
    classes = max(len(gold) - 1, 1) if metric == "matthews" else len(gold)
    return 100 * math.sqrt((1 / gold).sum() / gold.sum()) / classes


def contrast(*terms: tuple[float, Scored]) -> Estimate:
    """A weighted sum of mean scores: `(1, a), (-1, b)` is the gain of `a` over `b`."""
    groups = terms[0][1].groups
    for _, side in terms:
        groups = groups if side.groups is groups else groups.union(side.groups)
    sides = [side.over(groups) for _, side in terms]
    weights, size = [weight for weight, _ in terms], len(groups)
    by_runs: dict[Hashable, Floats] = {}  # two readings of the same runs pair up by seed
    for weight, side in zip(weights, sides, strict=True):
        columns = np.column_stack([side.scores, side.changes])
        by_runs[side.runs] = by_runs.get(side.runs, 0) + weight * columns
    total = np.sum([term.mean(axis=0) for term in by_runs.values()], axis=0)
    unknown = Estimate(
        value=float(total[0]),
        error=math.inf,
        freedom=1.0,
        seeds=min([side.seeds for side in sides if side.is_random] or [sides[0].seeds]),
        examples=max(side.examples for side in sides),
        limit=sum(weight * (100.0 if weight > 0 else side.lowest) for weight, side in terms),
        groups=size,
    )
    if size < 2:
        return unknown
    by_data = float(_jackknife(total[1:]))
    spreads = [_between_seeds(term) for term in by_runs.values() if len(term) > 1]
    variance = split_variance(by_data, spreads)
    further_data, further_runs = _UNSEEN_DISAGREEMENTS * max(s.step for s in sides) ** 2, 0.0
    if folds := [side.folds for side in sides if side.folds is not None]:
        further_data += (SHARED_TRAINING - 1) * by_data
        for spread in _between_folds(total[1:], np.max(folds, axis=0), by_data):
            spreads.append(spread)
            further_runs = max(spread.seen - spread.noise, 0.0)
    variance = variance._replace(
        data=variance.data + further_data, runs=variance.runs + further_runs
    )
    error, freedom = error_and_freedom(variance, _data_freedom(sides[0].sizes), spreads)
    found = replace(unknown, error=error, freedom=float(freedom), variance=variance)
    return found if sum(weights) else _no_surer_than_signs(found)


def _jackknife(changes: Floats) -> Floats:
    return (changes.shape[-1] - 1) * changes.var(axis=-1)


def _between_seeds(term: Floats) -> Spread:
    seeds = len(term)
    noise = _jackknife(term[:, 1:] - term[:, 1:].mean(axis=0)).sum() / (seeds - 1)
    return Spread(float(term[:, 0].var(ddof=1)) / seeds, float(noise) / seeds, seeds - 1)


def _between_folds(changes: Floats, folds: NDArray[np.int64], by_data: float) -> list[Spread]:
    """Each fold has a seed and a training set of its own. Systems share folds, so they pair up."""
    sums = np.bincount(folds, changes - changes.mean())[np.unique(folds)]
    if len(sums) < 2:
        return []
    shrunk = (1 - 1 / len(changes)) ** 2  # a change is that of a mean over one group fewer
    return [Spread(float(shrunk * len(sums) * sums.var(ddof=1)), by_data, len(sums) - 1)]


def _data_freedom(sizes: Floats) -> float:
    """Groups of unequal size are worth fewer of equal size (Kish's count)."""
    return max(float(sizes.sum() ** 2 / max((sizes**2).sum(), 1)) - 1, 1.0)


def _no_surer_than_signs(gain: Estimate) -> Estimate:
    """Under six groups no p can be below 0.05, and the interval must not say otherwise."""
    if gain.least_p < ALPHA:
        return gain
    error = abs(gain.value) / float(stdtrit(gain.freedom, 1 - gain.least_p / 2))
    return replace(gain, error=max(gain.error, error))

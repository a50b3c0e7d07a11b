"""A paired bootstrap over test examples and seeds.

Every run is scored on the same resamples of the test examples. A *replicates* array has one row
per seed; column 0 holds a statistic on the test set itself and the others on its resamples.

Percentiles of resampled seeds are far too narrow when there are three seeds. So the seeds' share
of the variance is taken in closed form, and the interval is Student's, with the degrees of
freedom of Welch and Satterthwaite.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtr, stdtrit

from treewise.metrics import Floats, headline, scores_from_counts, tally

RESAMPLES = 1000
ALPHA = 0.05
MIN_SEEDS = 3  # for a verdict
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # standard error
    freedom: float
    seeds: int  # of the side that has the fewest
    examples: float
    limit: float = math.inf  # of the quantity's size, such as 1 for a correlation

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
        return max(self.value - reach, -self.limit), min(self.value + reach, self.limit)

    def p_value(self, null: float = 0.0) -> float:
        """Two-sided, against a true value of `null`."""
        distance = abs(self.value - null)
        if distance < 1e-9:
            return 1.0
        tails = 2 * float(stdtr(self.freedom, -distance / self.error)) if self.error else 0.0
        # A few examples that all agree have no variance, yet say no more than a sign test would.
        return max(tails, 0.5 ** (self.examples - 1))


def resampling_weights(examples: int, resamples: int = RESAMPLES) -> Iterator[Floats]:
    """How often each example is drawn, in blocks of rows. The first row is the test set itself."""
    generator = np.random.default_rng(0)
    yield np.ones((1, examples))
    block = max(1, _BLOCK_CELLS // examples)
    for start in range(0, resamples, block):
        draws = generator.integers(examples, size=(min(block, resamples - start), examples))
        yield np.array([np.bincount(row, minlength=examples) for row in draws], dtype=float)


@dataclass(frozen=True)
class Counts:
    """What is left of a decision table once it is tallied by example."""

    examples: pd.Index
    matrix: sparse.coo_array  # [labels * 3, examples]

    @classmethod
    def of(cls, metric: str, decisions: pd.DataFrame) -> "Counts":
        rows, examples = pd.factorize(decisions["example"])
        counts = tally(metric, decisions["gold"].tolist(), decisions["predicted"].tolist(), rows)
        flat = counts.counts.reshape(len(counts.counts), 3 * len(counts.labels))
        return cls(examples, sparse.coo_array(flat[: len(examples)].T))


def resampled_scores(
    metric: str, runs: Sequence[Counts], resamples: int = RESAMPLES
) -> tuple[Floats, int]:
    """Each run's headline score as a row of replicates, and the number of examples drawn from."""
    # In span tasks a run may have no row for an example, so take the examples of all.
    examples = runs[0].examples.append([run.examples for run in runs]).unique().sort_values()
    size = max(len(examples), 1)
    matrices = [
        sparse.csr_array(
            (run.matrix.data, (run.matrix.row, examples.get_indexer(run.examples)[run.matrix.col])),
            shape=(run.matrix.shape[0], size),
        )
        for run in runs
    ]
    blocks = []
    for weights in resampling_weights(size, resamples):
        columns = np.ascontiguousarray(weights.T)
        totals = ((matrix @ columns).T.reshape(len(weights), -1, 3) for matrix in matrices)
        blocks.append([scores_from_counts(metric, total)[headline(metric)] for total in totals])
    return np.concatenate(blocks, axis=1), size


def estimate(terms: Sequence[Floats], examples: int) -> Estimate:
    """The sum of the terms' means over seeds. Each term is the replicates of separate runs.

    `[a, -b]` is the gain of one system over another; `[a - b]` compares two readings of one.
    """
    total = np.sum([term.mean(axis=0) for term in terms], axis=0)
    between_seeds, noise, seed_freedom = (
        np.array([_seed_variances(term) for term in terms if len(term) > 1]).reshape(-1, 3).T
    )
    # Runs that differ on single examples vary both by example and by seed; count that once.
    by_examples = max(total[1:].var(ddof=1) - noise.sum(), 0.0)
    # Seeds that agree better than that noise allows do so by luck, and narrow nothing.
    variance = by_examples + max(between_seeds.sum(), noise.sum())
    freedom = max(examples - 1, 1)
    if between_seeds.sum() > max(noise.sum(), 1e-18):
        freedom = min(freedom, variance**2 / (between_seeds**2 / seed_freedom).sum())
    seeds = min(map(len, terms))
    return Estimate(float(total[0]), math.sqrt(variance), float(freedom), seeds, examples)


def _seed_variances(term: Floats) -> tuple[float, float, int]:
    """The variance of the mean over seeds, what example noise alone would make it, its freedom."""
    seeds = len(term)
    deviations = term[:, 1:] - term[:, 1:].mean(axis=0)
    noise = deviations.var(axis=1, ddof=1).sum() / (seeds - 1)
    return term[:, 0].var(ddof=1) / seeds, noise / seeds, seeds - 1


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values corrected for their number, by Holm's step-down method."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1.0)[np.argsort(order)].tolist()

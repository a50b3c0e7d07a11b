"""Statistics of order, each computed on a block of resamples at once.

`weights` is [resamples, examples], as `resampling_weights` gives it. Where a resample leaves a
statistic undefined, it is NaN.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treewise.analysis.significance import Estimate, estimate, resampling_weights
from treewise.corpus.metrics import Floats

Mask = NDArray[np.bool_]
Statistic = Callable[[Floats], Floats]  # from weights to one value for each resample


def bootstrap(by_seed: Sequence[Statistic], examples: int) -> Estimate | None:
    """The statistic's mean over seeds; None if the test set itself leaves it undefined."""
    if not by_seed or not examples:
        return None
    blocks = resampling_weights(examples)
    replicates = np.hstack([[statistic(weights) for statistic in by_seed] for weights in blocks])
    defined = np.isnan(replicates).sum(axis=0) == 0
    return estimate([replicates[:, defined]], examples) if defined[0] else None


def medians(values: Floats, members: Mask, weights: Floats) -> Floats:
    order = np.flatnonzero(members)[np.argsort(values[members])]
    below = weights[:, order].cumsum(axis=1)
    half = below[:, -1:] / 2
    lower, upper = (below >= half).argmax(axis=1), (below > half).argmax(axis=1)
    return np.where(half[:, 0] > 0, (values[order[lower]] + values[order[upper]]) / 2, np.nan)


def areas(values: Floats, members: Mask, weights: Floats) -> Floats:
    """AUC: the chance that a member has a higher value than a non-member, a tie counting half."""
    order = np.flatnonzero(~members)[np.argsort(values[~members])]
    below = np.pad(weights[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
    strictly = below[:, np.searchsorted(values[order], values[members], "left")]
    or_tied = below[:, np.searchsorted(values[order], values[members], "right")]
    wins = (weights[:, members] * (strictly + or_tied) / 2).sum(axis=1)
    return _quotient(wins, weights[:, members].sum(axis=1) * below[:, -1])


def correlations(first: Floats, second: Floats, weights: Floats) -> Floats:
    """Spearman's, along the last axis. A drawn item keeps the rank that it has among all."""
    shares = weights / weights.sum(axis=1, keepdims=True)

    def centred(values: Floats) -> Floats:
        ranks = pd.DataFrame(np.atleast_2d(values)).rank(axis=1).to_numpy()
        return ranks - (shares * ranks).sum(axis=1, keepdims=True)

    x, y = centred(first), centred(second)
    xy, xx, yy = ((shares * product).sum(axis=1) for product in (x * y, x * x, y * y))
    return _quotient(xy, np.sqrt(xx * yy))


def _quotient(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.full(len(below), np.nan), where=below > 1e-9)

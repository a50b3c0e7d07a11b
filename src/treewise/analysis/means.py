"""Means of a measure over seeds and examples, with the bootstrap of `significance`.

Each argument is [seeds, examples]. An example counts only if every run has a value for it.
"""

import numpy as np

from treewise.analysis.significance import Estimate, estimate, resampling_weights
from treewise.corpus.metrics import Floats


def mean(values: Floats) -> Estimate | None:
    terms, size = _replicates(values)
    return estimate(terms, size) if size else None


def difference(first: Floats, second: Floats) -> Estimate | None:
    terms, size = _replicates(first, second)
    return estimate([terms[0], -terms[1]], size) if size else None


def ratio(first: Floats, second: Floats) -> Estimate | None:
    """The ratio of the two means, with its error by the delta method."""
    terms, size = _replicates(first, second)
    if not size or not (below := terms[1][:, 0].mean()):
        return None
    value = terms[0][:, 0].mean() / below
    return estimate([terms[0] / below, -value * terms[1] / below], size).less(-value)


def _replicates(*sides: Floats) -> tuple[list[Floats], int]:
    """Each side's means on the same resamples."""
    known = ~np.isnan(np.concatenate(sides)).any(axis=0)
    size = int(known.sum())
    if not size:
        return [], 0
    values = np.concatenate(sides)[:, known]
    means = np.hstack([values @ weights.T / size for weights in resampling_weights(size)])
    return np.split(means, np.cumsum([len(side) for side in sides])[:-1]), size

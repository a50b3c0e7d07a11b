"""Means of the analysed runs' measures, with the bootstrap of `significance`."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from treewise.analysis.record import RunAnalysis
from treewise.analysis.significance import Estimate, estimate, resampling_weights
from treewise.analysis.systems import System
from treewise.metrics import Floats


def measures(analyses: Iterable[RunAnalysis], column: str) -> Floats:
    """[seeds, examples]"""
    return np.array([analysis.examples[column] for analysis in analyses], dtype=float)


def _replicates(*sides: Floats) -> tuple[list[Floats], int]:
    """Each side's means on the same resamples of the examples that every run has a value for."""
    known = ~np.isnan(np.concatenate(sides)).any(axis=0)
    size = int(known.sum())
    if not size:
        return [], 0
    values = np.concatenate(sides)[:, known]
    means = np.hstack([values @ weights.T / size for weights in resampling_weights(size)])
    return np.split(means, np.cumsum([len(side) for side in sides])[:-1]), size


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


def _of_systems(split: str, column: str, *systems: System) -> list[Floats] | None:
    found = [RunAnalysis.load_all(system.analyses, split).values() for system in systems]
    return [measures(analyses, column) for analyses in found] if all(found) else None


def path_share_gain(split: str, sch: System, plain: System) -> Estimate | None:
    """How many more percent of its saliency `sch` puts on the shortest path."""
    shares = _of_systems(split, "path_share", sch, plain)
    return difference(100 * shares[0], 100 * shares[1]) if shares else None


def uas_ratio(split: str, sch: System, plain: System) -> Estimate | None:
    """The ratio of mean UAS. A mean of the examples' ratios would exceed 1 by noise alone."""
    scores = _of_systems(split, "uas", sch, plain)
    return ratio(*scores) if scores else None


def separation(scores: Floats, members: pd.Series) -> Estimate | None:
    """AUC: the chance that a member scores above a non-member, a tie counting half."""
    known = ~np.isnan(scores).any(axis=0)
    scores, inside = scores[:, known], members.to_numpy(dtype=bool)[known]
    if inside.all() or not inside.any():
        return None
    blocks = [
        [_areas(of_seed, inside, weights) for of_seed in scores]
        for weights in resampling_weights(len(inside))
    ]
    replicates = np.hstack(blocks)
    # A resample of a small test set may hold only one of the two groups.
    return estimate([replicates[:, ~np.isnan(replicates[0])]], len(inside))


def _areas(scores: Floats, inside: np.ndarray, weights: Floats) -> Floats:
    order = np.flatnonzero(~inside)[np.argsort(scores[~inside])]
    below = np.pad(weights[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
    strictly = below[:, np.searchsorted(scores[order], scores[inside], "left")]
    or_tied = below[:, np.searchsorted(scores[order], scores[inside], "right")]
    wins = (weights[:, inside] * (strictly + or_tied) / 2).sum(axis=1)
    pairs = weights[:, inside].sum(axis=1) * below[:, -1]
    return np.divide(wins, pairs, out=np.full(len(pairs), np.nan), where=pairs > 0)

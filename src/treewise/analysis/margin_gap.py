"""Is the structure margin larger where the prediction is right?"""

import numpy as np
from numpy.typing import NDArray

from treewise.analysis.significance import Estimate, estimate, resampling_weights
from treewise.analysis.systems import System
from treewise.metrics import Floats
from treewise.training.record import read_decisions

MIN_GROUP = 20  # with fewer, a resample may hold none of the group


def margin_gap(split: str, system: System) -> Estimate | None:
    """The median margin of right predictions less that of wrong ones, if there are enough."""
    replicates = []
    for folder in system.folders.values():
        decisions = read_decisions(folder, split, system.averaging)
        margins = decisions["margin"].to_numpy(dtype=float)
        right = (decisions["gold"] == decisions["predicted"]).to_numpy()
        if min(right.sum(), (~right).sum()) < MIN_GROUP or np.isnan(margins).any():
            return None
        gaps = [
            _medians(margins, right, weights) - _medians(margins, ~right, weights)
            for weights in resampling_weights(len(margins))
        ]
        replicates.append(np.concatenate(gaps))
    return estimate([np.array(replicates)], len(margins))


def _medians(values: Floats, members: NDArray[np.bool_], weights: Floats) -> Floats:
    order = np.flatnonzero(members)[np.argsort(values[members])]
    below = weights[:, order].cumsum(axis=1)
    half = below[:, -1:] / 2
    lower, upper = (below >= half).argmax(axis=1), (below > half).argmax(axis=1)
    return (values[order[lower]] + values[order[upper]]) / 2

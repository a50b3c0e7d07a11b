"""Is the structure margin larger where the prediction is right? (The SCH paper's Fig. 3.)"""

from functools import partial

import numpy as np
import pandas as pd

from treewise.analysis import ranks
from treewise.analysis.significance import Estimate
from treewise.analysis.systems import System, is_right
from treewise.corpus.metrics import Floats

MIN_GROUP = 20  # with fewer, a resample may hold none of the group


def margin_gap(split: str, system: System) -> Estimate | None:
    """The median margin of right predictions less that of wrong ones, if there are enough."""

    def gaps(margins: Floats, right: ranks.Mask, weights: Floats) -> Floats:
        return ranks.medians(margins, right, weights) - ranks.medians(margins, ~right, weights)

    runs = [_outcomes(table, table) for table in system.decisions(split)]
    if not all(_enough(right) for _, right in runs):
        return None
    return ranks.bootstrap([partial(gaps, *run) for run in runs], len(runs[0][0]))


def separation_gain(split: str, sch: System, plain: System) -> Estimate | None:
    """How much better the margins of `sch` part its right from wrong than they do for `plain`.

    A run's margins fit its own errors better than any other run's, whatever the loss. So each pair
    of runs is judged by the margins of another seed.
    """

    def gains(margins: Floats, ours: ranks.Mask, theirs: ranks.Mask, weights: Floats) -> Floats:
        return ranks.areas(margins, ours, weights) - ranks.areas(margins, theirs, weights)

    tables = sch.decisions(split)
    if len(tables) < 2:
        return None
    other_seeds = [*tables[1:], tables[0]]
    runs = [
        (*_outcomes(other, ours), _outcomes(other, theirs)[1])
        for other, ours, theirs in zip(other_seeds, tables, plain.decisions(split), strict=False)
    ]
    if not all(_enough(right) for _, *outcomes in runs for right in outcomes):
        return None
    return ranks.bootstrap([partial(gains, *run) for run in runs], len(runs[0][0]))


def _outcomes(measured: pd.DataFrame, judged: pd.DataFrame) -> tuple[Floats, ranks.Mask]:
    """An example whose gold label was never trained has no margin, and is left out."""
    margins = measured["margin"].to_numpy(dtype=float)
    known = ~np.isnan(margins)
    return margins[known], is_right(judged).to_numpy()[known]


def _enough(right: ranks.Mask) -> bool:
    return bool(min(right.sum(), (~right).sum()) >= MIN_GROUP)

"""Do the classes with a large structure margin gain more? (The SCH paper's Fig. 4.)"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from treewise.analysis import ranks
from treewise.analysis.significance import Estimate
from treewise.analysis.systems import System, is_right
from treewise.corpus.metrics import Floats

MIN_CLASSES = 5
MIN_RIGHT = 10  # predictions of a class, for its median margin


def class_f1(decisions: pd.DataFrame, classes: Sequence[str], weights: Floats) -> Floats:
    """[resamples, classes], in percent."""
    gold, predicted = (
        decisions[column].to_numpy(dtype=object)[:, None] == np.array(classes, dtype=object)
        for column in ("gold", "predicted")
    )
    return (
        200 * (weights @ (gold & predicted)) / np.maximum(weights @ gold + weights @ predicted, 1)
    )


def margin_gain_correlation(split: str, sch: System, rival: System) -> Estimate | None:
    """Over classes, Spearman's correlation of the median margin with the F1 gain over `rival`."""
    runs = list(zip(sch.decisions(split), rival.decisions(split), strict=False))
    hits = pd.concat([is_right(ours).groupby(ours["gold"]).sum() for ours, _ in runs], axis=1)
    classes = hits.index[hits.min(axis=1) >= MIN_RIGHT].tolist()
    if len(classes) < MIN_CLASSES:
        return None
    by_seed = [partial(_correlations, classes, *run) for run in runs]
    found = ranks.bootstrap(by_seed, len(runs[0][0]))
    return found and replace(found, limit=1.0)


def _correlations(
    classes: list[str], ours: pd.DataFrame, theirs: pd.DataFrame, weights: Floats
) -> Floats:
    margins, right = ours["margin"].to_numpy(dtype=float), is_right(ours)
    members = ((right & (ours["gold"] == name)).to_numpy() for name in classes)
    medians = np.stack([ranks.medians(margins, of_class, weights) for of_class in members], axis=1)
    gains = class_f1(ours, classes, weights) - class_f1(theirs, classes, weights)
    return ranks.correlations(medians, gains, np.ones_like(gains))

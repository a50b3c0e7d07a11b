"""Whether a system's dev score was level when its training stopped.

A run's last quarter of epochs is set against its best earlier stretch of that length. The mean
change over the runs counts if it is large enough to matter, and twice its noise.
"""

import math

import numpy as np

from treewise.analysis.systems import System
from treewise.training.record import RunRecord

_RISE = 0.5  # points
_FALL = 5.0  # a little overfitting is usual, and the best checkpoints are kept
_CEILING = 99.5


def is_rising(system: System) -> bool:
    """A run that stopped by patience, or reached the ceiling, has no rise."""
    records = system.records.values()
    return _exceeds(_RISE, [(0, 0) if _has_peaked(run) else _change(run) for run in records])


def is_falling(system: System) -> bool:
    changes = map(_change, system.records.values())
    return _exceeds(_FALL, [(-change, variance) for change, variance in changes])


def _exceeds(least: float, changes: list[tuple[float, float]]) -> bool:
    change, variance = np.mean(changes, axis=0)
    return bool(change > max(least, 2 * math.sqrt(variance / len(changes))))


def _has_peaked(record: RunRecord) -> bool:
    scores = np.array([point["dev_score"] for point in record.curve])
    since_best = len(scores) - 1 - scores.argmax()
    return since_best >= (record.settings.get("patience") or math.inf) or scores.max() >= _CEILING


def _change(record: RunRecord) -> tuple[float, float]:
    """With its variance. It takes two epochs."""
    scores = np.array([point["dev_score"] for point in record.curve])
    width = max(len(scores) // 4, 1)
    means = np.convolve(scores, np.ones(width) / width, "valid")
    # Second differences are blind to a steady rise, and have six times an epoch's variance.
    noise = np.mean(np.diff(scores[-2 * width :], 2) ** 2) / 6 if width > 1 else 0.0
    return float(means[-1] - means[:-width].max()), float(2 * noise / width)

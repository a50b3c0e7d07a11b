"""Whether a system's dev score was still rising when its training stopped."""

import math

import numpy as np

from treewise.analysis.systems import System
from treewise.training.record import RunRecord

_NOTICEABLE = 0.5  # points
_CEILING = 99.5


def is_rising(system: System) -> bool:
    """Its last quarter of epochs beats every earlier one by half a point, and by twice the noise.

    The rise is a mean over runs. One that stopped by patience, or reached the ceiling, has none.
    """
    rises = [_rise(record) for record in system.records.values() if record.curve]
    if not rises:
        return False
    rise, variance = np.mean(rises, axis=0)
    return bool(rise > max(_NOTICEABLE, 2 * math.sqrt(variance / len(rises))))


def _rise(record: RunRecord) -> tuple[float, float]:
    """The rise and its variance."""
    scores = np.array([point["dev_score"] for point in record.curve])
    since_best = len(scores) - 1 - scores.argmax()
    if since_best >= (record.settings.get("patience") or math.inf) or scores.max() >= _CEILING:
        return 0.0, 0.0
    if len(scores) == 1:  # nothing shows that it has stopped rising
        return math.inf, 0.0
    width = max(len(scores) // 4, 1)
    means = np.convolve(scores, np.ones(width) / width, "valid")
    # Second differences are blind to a steady rise, and have six times an epoch's variance.
    noise = np.mean(np.diff(scores[-2 * width :], 2) ** 2) / 6 if width > 1 else 0.0
    return float(means[-1] - means[:-width].max()), float(2 * noise / width)

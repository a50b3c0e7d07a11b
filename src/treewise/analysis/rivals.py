"""Two systems that were made elsewhere, set against each other by their predictions alone."""

from collections.abc import Mapping
from dataclasses import dataclass

from treewise.analysis.jackknife import Scored, contrast
from treewise.analysis.rule import Evidence, Reason
from treewise.analysis.significance import MIN_SEEDS, Estimate
from treewise.analysis.systems import Tables


@dataclass(frozen=True)
class Rivals:
    metric: str
    margin: float
    tables: tuple[Tables, Tables]  # of the first system and the second, one for each seed
    scores: tuple[float, float]
    gain: Estimate

    @classmethod
    def of(
        cls, metric: str, margin: float, ours: Tables, theirs: Tables, groups: Mapping[str, int]
    ) -> "Rivals":
        first, second = (Scored.of(metric, side, groups) for side in (ours, theirs))
        scores = float(first.scores.mean()), float(second.scores.mean())
        return cls(metric, margin, (ours, theirs), scores, contrast((1, first), (-1, second)))

    @property
    def evidence(self) -> Evidence:
        """A single file is taken as a fixed system. Several are seeds, and must be enough."""
        flaws: dict[Reason, str] = {}
        if any(1 < len(side) < MIN_SEEDS for side in self.tables):
            flaws["too-few-seeds"] = f"A verdict over seeds needs {MIN_SEEDS} of them."
        return Evidence(self.gain, self.margin, flaws=flaws)

"""Bootstrapped scores of a selection's systems, from which any difference can be estimated."""

from collections.abc import Sequence
from dataclasses import dataclass

from treewise import metrics
from treewise.analysis.significance import Counts, Estimate, estimate, resampled_scores
from treewise.analysis.systems import System
from treewise.config.selection import DEFAULT_VARIANT
from treewise.training.record import read_decisions


@dataclass(frozen=True)
class Side:
    """One side of a comparison: a system, read in one way."""

    system: System
    averaging: str
    constituents_only: bool = False  # F1-const in place of F1-all

    @classmethod
    def headline(cls, system: System) -> "Side":
        return cls(system, system.averaging)


class Evidence:
    """The systems of one dataset, scored on the same resamples of one test split."""

    def __init__(self, systems: Sequence[System], split: str) -> None:
        self.split, metric = split, systems[0].metric
        runs = {
            (side, seed): _counts(side, seed, split)
            for system in systems
            for side in _sides(system)
            for seed in system.folders
        }
        scores, self._examples = resampled_scores(metric, list(runs.values()))
        self._replicates = dict(zip(runs, scores, strict=True))

    def contrast(self, *terms: tuple[float, Side]) -> Estimate:
        """A weighted sum of scores: `(1, a), (-1, b)` is the gain of `a` over `b`."""
        weights, sides = zip(*terms, strict=True)
        replicates = [
            sum(weight * self._replicates[run] for weight, run in zip(weights, runs, strict=True))
            for runs in _paired(sides)
        ]
        return estimate(replicates, self._examples)

    def means(self, *sides: Side) -> list[float]:
        """Each side's mean score over the seeds that a contrast of them uses."""
        return [
            float(sum(self._replicates[run][0] for run in runs)) / len(runs)
            for runs in zip(*_paired(sides), strict=True)
        ]


def _paired(sides: Sequence[Side]) -> list[tuple[tuple[Side, int], ...]]:
    """Runs matched by seed or, if the sides have no seed in common, in the order of seeds."""
    shared = sorted(set.intersection(*(set(side.system.folders) for side in sides)))
    runs = [[(side, seed) for seed in shared or side.system.folders] for side in sides]
    return list(zip(*runs, strict=False))


def _sides(system: System) -> list[Side]:
    if system.variant != DEFAULT_VARIANT:
        return [Side.headline(system)]
    sides = [Side(system, averaging) for averaging in system.record.scores]
    if system.metric == "span-f1":
        sides.append(Side(system, system.averaging, constituents_only=True))
    return sides


def _counts(side: Side, seed: int, split: str) -> Counts:
    decisions = read_decisions(side.system.folders[seed], split, side.averaging)
    if side.constituents_only:
        return Counts.of(side.system.metric, decisions[decisions["constituent"]])
    return Counts.of(side.system.metric, metrics.under_protocol(decisions))

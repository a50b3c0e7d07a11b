"""Bootstrapped scores of a selection's systems, from which any difference can be estimated."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treewise.analysis.significance import Counts, Estimate, estimate, resampled_scores
from treewise.analysis.systems import System
from treewise.config.selection import DEFAULT_VARIANT
from treewise.metrics import Floats, under_protocol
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

    def __init__(
        self, systems: Sequence[System], split: str, examples: Collection[str] | None = None
    ) -> None:
        self.split = split
        sides = [side for system in systems for side in _sides(system)]
        runs = [_counts(s, seeds, split, examples) for s in sides for seeds in s.system.rounds]
        scores, self._examples = resampled_scores(systems[0].metric, runs)
        ends = np.cumsum([len(side.system.rounds) for side in sides])
        self._replicates = dict(zip(sides, np.split(scores, ends[:-1]), strict=True))

    def mean(self, side: Side) -> float:
        return float(self._replicates[side][:, 0].mean())

    def contrast(self, *terms: tuple[float, Side]) -> Estimate:
        """A weighted sum of scores: `(1, a), (-1, b)` is the gain of `a` over `b`."""
        by_system: dict[System, Floats] = {}  # two readings of the same runs pair up by seed
        for weight, side in terms:
            by_system[side.system] = by_system.get(side.system, 0) + weight * self._replicates[side]
        return estimate(list(by_system.values()), self._examples)


def _sides(system: System) -> list[Side]:
    if system.variant != DEFAULT_VARIANT:
        return [Side.headline(system)]
    sides = [Side(system, averaging) for averaging in system.record.scores]
    if system.metric == "span-f1":
        sides.append(Side(system, system.averaging, constituents_only=True))
    return sides


def _counts(side: Side, seeds: list[int], split: str, examples: Collection[str] | None) -> Counts:
    folders = side.system.folders
    decisions = pd.concat(read_decisions(folders[seed], split, side.averaging) for seed in seeds)
    if examples is not None:
        decisions = decisions[decisions["example"].isin(set(examples))]
    if side.constituents_only:
        return Counts.of(side.system.metric, decisions[decisions["constituent"]])
    return Counts.of(side.system.metric, under_protocol(decisions))

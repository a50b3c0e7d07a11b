"""The decisions of a dataset's systems on one split, from which any difference can be estimated."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from treewise.analysis import jackknife
from treewise.analysis.jackknife import Scored
from treewise.analysis.significance import Estimate
from treewise.analysis.systems import System
from treewise.corpus.metrics import under_protocol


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
    """A side is read when it is first asked for. `examples` are the ids to keep, if not all."""

    def __init__(
        self, split: str, group_of: Mapping[str, int], examples: Collection[str] | None = None
    ) -> None:
        self.split, self.group_of = split, group_of
        self._examples = None if examples is None else set(examples)
        self._scored: dict[Side, Scored] = {}

    def mean(self, side: Side) -> float:
        return float(self._of(side).scores.mean())

    def contrast(self, *terms: tuple[float, Side]) -> Estimate:
        """A weighted sum of scores: `(1, a), (-1, b)` is the gain of `a` over `b`."""
        return jackknife.contrast(*((weight, self._of(side)) for weight, side in terms))

    def _of(self, side: Side) -> Scored:
        if side not in self._scored:
            system, tables = side.system, side.system.tables(self.split, side.averaging)
            if self._examples is not None:
                tables = [table[table["example"].isin(self._examples)] for table in tables]
            if side.constituents_only:
                tables = [table[table["constituent"]] for table in tables]
            else:
                tables = [under_protocol(table) for table in tables]
            self._scored[side] = replace(
                Scored.of(system.metric, tables, self.group_of),
                seeds=len(system.records),
                is_random=not system.is_floor,
                runs=system,
            )
        return self._scored[side]

"""On a control corpus: does a measure tell the examples that need the tree from the rest?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from treewise.analysis import ranks
from treewise.analysis.record import RunAnalysis, measures
from treewise.analysis.significance import Estimate
from treewise.analysis.systems import System
from treewise.common.tasks import TASKS
from treewise.config.selection import DEFAULT_VARIANT
from treewise.corpus.metrics import Floats

MARGIN, DROP = "margin", "random-tree drop"


@dataclass(frozen=True)
class Separation:
    measure: str
    system: System
    values: dict[str, Floats]  # of all seeds, on the attachment part and on the lexical one
    auc: Estimate

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self.auc.interval
        return max(low, 0.0), min(high, 1.0)


def separations(systems: Sequence[System], split: str) -> Iterator[Separation]:
    """Of each measure that each system has. The span tasks store neither."""
    for system in systems:
        if (
            system.variant != DEFAULT_VARIANT
            or system.is_control
            or TASKS[system.task].labels_spans
        ):
            continue
        tables = system.decisions(split)
        measured = {MARGIN: np.array([table["margin"] for table in tables], dtype=float)}
        if runs := RunAnalysis.load_all(system.analyses, split):
            measured[DROP] = measures(runs.values(), "random_tree_drop")
        for measure, values in measured.items():
            known = ~np.isnan(values).any(axis=0)
            values, needs = values[:, known], (tables[0]["part"] == "attachment").to_numpy()[known]
            by_seed = [partial(ranks.areas, of_seed, needs) for of_seed in values]
            if auc := ranks.bootstrap(by_seed, len(needs)):
                parts = {
                    "attachment": values[:, needs].ravel(),
                    "lexical": values[:, ~needs].ravel(),
                }
                yield Separation(measure, system, parts, auc)

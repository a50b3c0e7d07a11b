"""What a figure is drawn from: the runs of one dataset, on one split."""

from dataclasses import dataclass, field

import pandas as pd

from treewise.analysis.comparisons import Study
from treewise.analysis.record import RunAnalysis, analysed_split
from treewise.analysis.significance import Estimate
from treewise.analysis.systems import System, find, system_title
from treewise.reporting.table import Number


class NotDrawn(Exception):
    """The selection lacks what a figure needs; the message says what."""


@dataclass(frozen=True)
class Subject:
    study: Study
    dataset: str
    _analyses: dict[System, dict[int, RunAnalysis]] = field(default_factory=dict)

    @property
    def systems(self) -> list[System]:
        return self.study.systems_of(self.dataset)

    @property
    def split(self) -> str:
        return analysed_split(self.systems[0].test_splits)

    def system(self, model: str, loss: str) -> System:
        found = find(self.systems, self.dataset, model, loss)
        if found is None:
            raise NotDrawn(f"{system_title(model, loss)} was not run")
        if found.is_control:
            raise NotDrawn(f"{found.title} was run with {found.trees} trees only")
        return found

    def rivals(self) -> list[System]:
        """What the paper sets against DepGCN-Ex with SCH, as far as it was run."""
        found = (find(self.systems, self.dataset, model) for model in ("bilstm", "depgcn-ex"))
        if rivals := [system for system in found if system]:
            return rivals
        raise NotDrawn("neither BiLSTM nor DepGCN-Ex was run")

    def decisions(self, system: System) -> list[pd.DataFrame]:
        return system.decisions(self.split)

    def analyses(self, system: System) -> dict[int, RunAnalysis]:
        """By seed."""
        if system not in self._analyses:
            self._analyses[system] = RunAnalysis.load_all(system.analyses, self.split)
        if not self._analyses[system]:
            raise NotDrawn(f"{system.title} was not analysed")
        if all(analysis.words.empty for analysis in self._analyses[system].values()):
            raise NotDrawn("the examples have no dependency parses")
        return self._analyses[system]


def seeds_note(counts: dict[str, int]) -> str:
    """From each system's title to its number of seeds."""
    numbers = set(counts.values())
    listed = ", ".join(f"{title} {count}" for title, count in counts.items())
    note = f"Seeds: {max(numbers) if len(numbers) == 1 else listed}."
    return f"{note} With one seed, seed variance is not covered." if 1 in numbers else note


def with_interval(found: Estimate, style: str) -> str:
    return str(Number(found.value, style, interval=found.interval))

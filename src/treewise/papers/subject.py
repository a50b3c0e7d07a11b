"""What a figure or a claim is about: the runs of one dataset, on one split."""

from dataclasses import dataclass, field

from treewise.analysis.comparisons import Study
from treewise.analysis.jackknife import Scored
from treewise.analysis.record import RunAnalysis
from treewise.analysis.systems import NotAvailable, System, find, system_title
from treewise.config.selection import DEFAULT_VARIANT

SystemName = tuple[str, str]  # model and loss
BILSTM = ("bilstm", "ce")
PARSED, PARSED_SCH = ("depgcn-ex", "ce"), ("depgcn-ex", "sch")
INDUCED, INDUCED_SCH = ("depgcn-in", "ce"), ("depgcn-in", "sch")
NO_ARCS = "no analysed arcs to measure"


def papers_datasets(study: Study) -> list[str]:
    """Those of the study's datasets that are a paper's, or stand in for one."""
    settings = {name: study.selection.datasets[name].settings for name in study.datasets}
    return [name for name, data in settings.items() if data.paper or data.stands_in_for]


@dataclass(frozen=True)
class Subject:
    study: Study
    dataset: str
    split: str
    variant: str = DEFAULT_VARIANT
    _analyses: dict[System, dict[int, RunAnalysis]] = field(default_factory=dict)

    @property
    def systems(self) -> list[System]:
        return self.study.systems_of(self.dataset)

    def find(self, name: SystemName) -> System | None:
        return find(self.systems, self.dataset, *name, self.variant)

    def system(self, name: SystemName) -> System:
        found = self.find(name)
        if found is None:
            raise NotAvailable(f"{system_title(*name)} was not run")
        if found.is_control:
            raise NotAvailable(f"{found.title} was run with {found.trees} trees only")
        return found

    def rivals(self) -> list[System]:
        """What the SCH paper sets against DepGCN-Ex with SCH, as far as it was run."""
        if rivals := [system for system in map(self.find, (BILSTM, PARSED)) if system]:
            return rivals
        raise NotAvailable("neither BiLSTM nor DepGCN-Ex was run")

    def scored(self, name: SystemName, constituents_only: bool = False) -> Scored:
        return self.study.scored(self.system(name), self.split, constituents_only)

    def analyses(self, system: System) -> dict[int, RunAnalysis]:
        """By seed."""
        if system not in self._analyses:
            self._analyses[system] = RunAnalysis.load_all(system.analyses, self.split)
        if all(analysis.words.empty for analysis in self._analyses[system].values()):
            raise NotAvailable(NO_ARCS)
        return self._analyses[system]

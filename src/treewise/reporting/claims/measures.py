"""The quantities that claims are about, as the papers give them and as the runs do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from treewise.analysis.evidence import Evidence, Side
from treewise.analysis.significance import Estimate
from treewise.analysis.systems import System, find, system_title
from treewise.reporting.quoted import Quoted

SystemName = tuple[str, str]  # model and loss


class NotMeasured(Exception):
    """The selection lacks what a measure needs; the message says what."""


@dataclass(frozen=True)
class Subject:
    """One test set, with the paper's test set whose claims it is asked about."""

    systems: list[System]
    evidence: Evidence
    reference: Quoted
    is_transfer: bool  # the test set is another than the paper's
    variant: str

    def find(self, name: SystemName) -> System | None:
        return find(self.systems, self.systems[0].dataset, *name, self.variant)

    def system(self, name: SystemName) -> System:
        if found := self.find(name):
            return found
        raise NotMeasured(f"{system_title(*name)} was not run")


@dataclass(frozen=True)
class Finding:
    estimate: Estimate
    about: str = ""  # which it is, if a claim rests on several


class Measure(Protocol):
    def quoted(self, reference: Quoted) -> float | None:
        """The paper's figure, if it gives one."""

    def findings(self, subject: Subject) -> list[Finding]:
        """Ours. The claim holds if it holds for each. May raise `NotMeasured`."""


def _quoted_score(scores: dict[str, float]) -> float:
    return next(scores[name] for name in ("f1_all", "f1", "accuracy") if name in scores)


@dataclass(frozen=True)
class Contrast:
    """The scores of `plus`, less those of `minus`."""

    plus: list[SystemName]
    minus: list[SystemName]

    def _terms(self) -> list[tuple[int, SystemName]]:
        return [(1, name) for name in self.plus] + [(-1, name) for name in self.minus]

    def quoted(self, reference: Quoted) -> float | None:
        if any(name not in reference.systems for _, name in self._terms()):
            return None
        return sum(sign * _quoted_score(reference.systems[name]) for sign, name in self._terms())

    def findings(self, subject: Subject) -> list[Finding]:
        terms = [(sign, Side.headline(subject.system(name))) for sign, name in self._terms()]
        return [Finding(subject.evidence.contrast(*terms))]


@dataclass(frozen=True)
class HtnnLead:
    """HTNN's lead over each of the `rivals` that the poster reports for the task.

    On other data than the poster's, any other of them that was run counts too.
    """

    rivals: tuple[str, ...]

    def _rivals(self, reference: Quoted) -> list[SystemName]:
        return [(model, "ce") for model in self.rivals if (model, "ce") in reference.systems]

    def quoted(self, reference: Quoted) -> float:
        score = "f1_all" if reference.task == "srl" else "f1_const"
        best = max(reference.systems[rival][score] for rival in self._rivals(reference))
        return reference.systems["htnn", "ce"][score] - best

    def findings(self, subject: Subject) -> list[Finding]:
        def side(name: SystemName) -> Side:
            system = subject.system(name)
            probing = subject.reference.task != "srl" and system.metric == "span-f1"
            return Side(system, system.averaging, constituents_only=probing)

        htnn, reported = side(("htnn", "ce")), self._rivals(subject.reference)
        return [
            Finding(
                subject.evidence.contrast((1, htnn), (-1, side(rival))),
                f"against {system_title(*rival)}"
                + ("" if rival in reported else ", which the poster lacks for this task"),
            )
            for rival in ((model, "ce") for model in self.rivals)
            if rival in reported or (subject.is_transfer and subject.find(rival))
        ]


@dataclass(frozen=True)
class LeadOverPriorWork:
    name: SystemName

    def quoted(self, reference: Quoted) -> float:
        return _quoted_score(reference.systems[self.name]) - self._best(reference)[0]

    def findings(self, subject: Subject) -> list[Finding]:
        score, work = self._best(subject.reference)
        ours = subject.evidence.contrast((1, Side.headline(subject.system(self.name))))
        return [Finding(ours.less(score), f"against the quoted {work}")]

    @staticmethod
    def _best(reference: Quoted) -> tuple[float, str]:
        return max((_quoted_score(scores), work) for work, scores in reference.prior_work.items())


@dataclass(frozen=True)
class AddedParameters:
    """Counted, so exact."""

    def quoted(self, reference: Quoted) -> float:
        return 0.0

    def findings(self, subject: Subject) -> list[Finding]:
        sch, plain = subject.system(("depgcn-ex", "sch")), subject.system(("depgcn-ex", "ce"))
        added = sch.record.parameters - plain.record.parameters
        return [Finding(Estimate.exact(added, min(len(sch.records), len(plain.records))))]


@dataclass(frozen=True)
class Analysis:
    """A quantity that `compute(test split, *systems)` estimates from per-example tables."""

    compute: Callable[..., Estimate | None]
    systems: list[SystemName]
    lacking: str  # why `compute` may give nothing
    figure: float | None = None  # the paper's

    def quoted(self, reference: Quoted) -> float | None:
        return self.figure

    def findings(self, subject: Subject) -> list[Finding]:
        found = self.compute(subject.evidence.split, *map(subject.system, self.systems))
        if found is None:
            raise NotMeasured(self.lacking)
        return [Finding(found)]

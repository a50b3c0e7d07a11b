"""The quantities that claims are about, as the papers give them and as the runs do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from treewise.analysis.jackknife import Scored, contrast
from treewise.analysis.significance import Estimate
from treewise.analysis.systems import system_title
from treewise.papers.quoted import Quoted
from treewise.papers.subject import Subject, SystemName


@dataclass(frozen=True)
class Finding:
    estimate: Estimate
    about: str = ""  # which it is, if a claim rests on several


class Measure(Protocol):
    def quoted(self, reference: Quoted) -> float | None:
        """The paper's figure, if it gives one."""

    def findings(self, subject: Subject, reference: Quoted) -> list[Finding]:
        """Ours. The claim holds if it holds for each. May raise `NotAvailable`."""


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

    def findings(self, subject: Subject, reference: Quoted) -> list[Finding]:
        return [Finding(contrast(*((sign, subject.scored(name)) for sign, name in self._terms())))]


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

    def findings(self, subject: Subject, reference: Quoted) -> list[Finding]:
        def side(name: SystemName) -> Scored:
            probing = reference.task != "srl" and subject.system(name).metric == "span-f1"
            return subject.scored(name, constituents_only=probing)

        htnn, reported, found = side(("htnn", "ce")), self._rivals(reference), []
        for rival in ((model, "ce") for model in self.rivals):
            about = f"against {system_title(*rival)}"
            if rival not in reported:
                if subject.dataset == reference.dataset or not subject.find(rival):
                    continue
                about += ", which the poster lacks for this task"
            found.append(Finding(contrast((1, htnn), (-1, side(rival))), about))
        return found


@dataclass(frozen=True)
class LeadOverPriorWork:
    name: SystemName

    def quoted(self, reference: Quoted) -> float:
        return _quoted_score(reference.systems[self.name]) - self._best(reference)[0]

    def findings(self, subject: Subject, reference: Quoted) -> list[Finding]:
        score, work = self._best(reference)
        ours = contrast((1, subject.scored(self.name)))
        return [Finding(ours.less(score), f"against the quoted {work}")]

    @staticmethod
    def _best(reference: Quoted) -> tuple[float, str]:
        return max((_quoted_score(scores), work) for work, scores in reference.prior_work.items())


@dataclass(frozen=True)
class AddedParameters:
    """Counted, so exact."""

    def quoted(self, reference: Quoted) -> float:
        return 0.0

    def findings(self, subject: Subject, reference: Quoted) -> list[Finding]:
        sch, plain = subject.system(("depgcn-ex", "sch")), subject.system(("depgcn-ex", "ce"))
        added = sch.record.parameters - plain.record.parameters
        return [Finding(Estimate.exact(added, min(len(sch.records), len(plain.records))))]


@dataclass(frozen=True)
class Analysis:
    """A quantity that `compute(subject)` estimates from per-example tables."""

    compute: Callable[[Subject], Estimate]
    figure: float | None = None  # the paper's

    def quoted(self, reference: Quoted) -> float | None:
        return self.figure

    def findings(self, subject: Subject, reference: Quoted) -> list[Finding]:
        return [Finding(self.compute(subject))]

"""The rules that turn a claim and the runs on one test set into a verdict."""

from dataclasses import dataclass
from typing import Literal

from treewise.analysis.significance import ALPHA, MIN_SEEDS
from treewise.analysis.systems import NotAvailable
from treewise.papers.claims.catalogue import Claim
from treewise.papers.claims.measures import Finding
from treewise.papers.quoted import Quoted
from treewise.papers.subject import Subject

Verdict = Literal["contradicted", "inconclusive", "supported", "not run"]
_WORST_FIRST: tuple[Verdict, ...] = ("contradicted", "inconclusive", "supported")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str = ""
    finding: Finding | None = None
    p: float | None = None


def judge(claim: Claim, subject: Subject, reference: Quoted) -> Judgement:
    """A claim that rests on several findings is as good as the worst of them."""
    try:
        findings = claim.measure.findings(subject, reference)
    except NotAvailable as lack:
        return Judgement("not run", str(lack))
    weakest_first = sorted(findings, key=lambda found: found.estimate.value, reverse=claim.below)
    judgements = [_judge_one(claim, finding) for finding in weakest_first]
    return min(judgements, key=lambda judgement: _WORST_FIRST.index(judgement.verdict))


def _judge_one(claim: Claim, finding: Finding) -> Judgement:
    estimate = finding.estimate
    p = estimate.p_value(claim.bound)  # a declared contrast, so no other test changes it
    if estimate.seeds < MIN_SEEDS:
        return Judgement("inconclusive", f"needs {MIN_SEEDS} seeds", finding, p)
    if p >= ALPHA:
        return Judgement("inconclusive", "within noise", finding, p)
    holds = (estimate.value < claim.bound) == claim.below
    return Judgement("supported" if holds else "contradicted", "", finding, p)

"""An answer's test, applied to decision tables that were cut down or made apart from a run."""

from dataclasses import replace

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Study
from treewise.analysis.jackknife import Scored, contrast
from treewise.analysis.significance import Estimate
from treewise.analysis.systems import Tables


def paired_gain(
    study: Study,
    answer: Answer,
    first: Tables,
    second: Tables,
    metric: str = "",
    same_runs: bool = False,
) -> Estimate:
    """First less second, by the dataset's metric unless another is given."""
    groups = next(e.group_of for e in study.evidence[answer.dataset] if e.split == answer.split)
    ours, theirs = (
        Scored.of(metric or answer.treatment.metric, tables, groups) for tables in (first, second)
    )
    return contrast((1, ours), (-1, replace(theirs, runs=ours.runs) if same_runs else theirs))

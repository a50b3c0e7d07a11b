"""Is the first system better than the second? The answer in words, and as JSON."""

import math
from collections.abc import Iterator
from typing import Any

from treewise.analysis.rivals import Rivals
from treewise.analysis.rule import judge
from treewise.corpus import metrics
from treewise.reporting.wording import figures, points


def rivals_object(rivals: Rivals) -> dict[str, Any]:
    gain, (answer, reason) = rivals.gain, judge(rivals.evidence)
    return {
        "answer": answer,
        "reason": reason,
        "gain": gain.value,
        "low": gain.interval[0],
        "high": gain.interval[1],
        "p": gain.p_value(),
        "margin": rivals.margin,
        "detectable": gain.detectable if math.isfinite(gain.detectable) else None,
        "metric": rivals.metric,
        "score": rivals.scores[0],
        "against": rivals.scores[1],
        "seeds": gain.seeds,
        "examples": gain.examples,
        "groups": gain.groups,
        "sentences": [*_sentences(rivals)],
    }


def _sentences(rivals: Rivals) -> Iterator[str]:
    gain, (ours, theirs) = rivals.gain, rivals.scores
    value, low, high = figures(gain, rivals.margin)
    yield (
        f"The first system's gain over the second is {value} points "
        f"(95% interval {low} to {high}). {_verdict(rivals)}"
    )
    yield from rivals.evidence.flaws.values()
    yield (
        f"The first scores {ours:.2f} and the second {theirs:.2f}, by "
        f"{metrics.TITLES[rivals.metric]}; p = {gain.p_value():.2g}."
    )
    reach = f"{gain.detectable:.2f}" if math.isfinite(gain.detectable) else "nothing"
    yield (
        f"Files: {len(rivals.tables[0])} against {len(rivals.tables[1])}. "
        f"Examples: {gain.examples:,}. Groups: {gain.groups:,}. Detectable at 80% power: {reach}."
    )
    if gain.seeds == 1:
        yield (
            "With one file on a side, the answer is about these very predictions. It leaves out "
            "how much that system's seeds differ."
        )


def _verdict(rivals: Rivals) -> str:
    (answer, reason), low = judge(rivals.evidence), rivals.gain.interval[0]
    margin = f"the margin of {points(rivals.margin)}"
    if reason == "too-few-seeds":
        return "Undecided: there are too few seeds."
    if reason:
        return "Undecided: either system may be the better one."
    if answer == "hurts":
        return "The first system is worse."
    if answer == "helps" and low > rivals.margin:
        return f"The first system is better, by more than {margin}."
    if answer == "helps":
        return f"The first system is better, though perhaps by no more than {margin}."
    return f"The first system is not meaningfully better: any gain is less than {margin}."

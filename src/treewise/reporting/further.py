"""Where the gain holds: on each test set, in each slice, and without each dependency label."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from treewise.analysis.answers import Answer
from treewise.analysis.breakdowns import metric_of_parts
from treewise.analysis.comparisons import Study
from treewise.analysis.further import tests_of
from treewise.analysis.quick import QuickAnswer
from treewise.analysis.rule import Gain, judge
from treewise.analysis.slices import slices_of
from treewise.reporting.wording import shown


def further_keys(study: Study, answer: Answer) -> dict[str, Any]:
    """Of verdict.json. The tables are made from these too."""
    return {
        "tests": [*_tests(study, answer)],
        "slices": [*_slices(study, answer)],
        "relations": _relations(answer) if isinstance(answer, QuickAnswer) else None,
    }


def sentences_on_tests(study: Study, answer: Answer) -> Iterator[str]:
    """Nothing, unless there are several test sets."""
    if len(tests := tests_of(study, answer)) > 1:
        yield f"The answer above is that on {tests[0].name}."
    for test in tests[1:]:
        assert test.answer.against_flat is not None
        outcome, reason = judge(test.answer.evidence)
        said = f"On {test.name} the gain is {shown(test.answer.against_flat)}, and the answer is "
        said += f"{outcome} ({reason})." if reason else f"{outcome}."
        if test.left_out:
            said += f" Left out of it, as repeats of the training data: {test.left_out:,}."
        yield said


def _gain(gain: Gain | None) -> dict[str, float]:
    assert gain is not None
    return {"gain": gain.value, "low": gain.interval[0], "high": gain.interval[1]}


def _tests(study: Study, answer: Answer) -> Iterator[dict[str, Any]]:
    for test in tests_of(study, answer):
        own = test.answer
        with_trees, flat = (arm.mean_score(own.split) for arm in own.arms[:2])
        yield {
            "name": test.name,
            "answer": own.answer,
            "reason": judge(own.evidence)[1],
            "examples": len(own.sample.groups),
            "left_out": test.left_out,
            "against_flat": _gain(own.against_flat),
            "against_control": _gain(own.against_control),
            "scores": {"treatment": with_trees, "flat": flat},
        }


def _slices(study: Study, answer: Answer) -> Iterator[dict[str, Any]]:
    for column, breakdown in slices_of(study, answer):
        for part in breakdown.parts:
            yield {
                "column": column,
                "value": part.name,
                "examples": int(part.size),
                **_gain(part.gain),
                "metric": metric_of_parts(answer.treatment.metric),
                "exploratory": True,
            }


def _relations(answer: QuickAnswer) -> list[dict[str, Any]]:
    losses = answer.findings.relations.losses
    found = [{"label": label} | asdict(loss.points) for label, loss in losses.items()]
    return sorted(found, key=lambda relation: -relation["gain"])

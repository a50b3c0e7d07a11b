"""The charts of a verdict's lists: its test sets, parsers, slices and dependency labels."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from treewise.reporting.page.chart import Mark, chart
from treewise.reporting.page.lead import gain_of, unit_of
from treewise.reporting.page.panels import Panel

_MOST_ROWS = 20


def choices(verdict: Mapping[str, Any]) -> Iterator[Panel]:
    margin, unit = verdict["margin"], f"Gain in {unit_of(verdict['metric'])}"
    if len(tests := verdict["tests"]) > 1:
        marks = [
            Mark.of_gain(test["name"], _size(test), gain_of(test["against_flat"]), margin)
            for test in tests
        ]
        text = "The same trained models, scored on each test set."
        yield Panel("Does the gain hold on other texts?", text, chart(marks, unit, 0, margin))
    if len(parsers := verdict["parsers"] or []) > 1:
        price = "{ms_per_text:,g} ms a text, {megabytes:,g} MB"
        marks = [
            Mark.of_gain(one["parser"], price.format(**one["cost"]), gain_of(one), margin)
            for one in parsers
        ]
        text = "Each parser's gain, beside the time and memory of predicting with it."
        yield Panel("Which parser?", text, chart(marks, unit, 0, margin))


def slices(verdict: Mapping[str, Any]) -> Iterator[Panel]:
    for column, found in groupby(verdict["slices"], key=lambda part: part["column"]):
        parts = list(found)
        marks = [Mark.of_gain(part["value"], _size(part), gain_of(part)) for part in parts]
        svg = chart(marks[:_MOST_ROWS], f"Gain in {unit_of(parts[0]['metric'])}", solid=0)
        note = ""
        if len(parts) > _MOST_ROWS:
            note = f"These are {_MOST_ROWS} of {len(parts):,} values. The table of slices has all."
        yield Panel(f"By {column}", "The measured gain in each slice of the examples.", svg, note)


def relations(verdict: Mapping[str, Any]) -> Iterator[Panel]:
    if marks := [
        Mark.of_gain(one["label"], "", gain_of(one)) for one in verdict["relations"] or []
    ]:
        yield Panel(
            "Which relations matter?",
            "What the gain loses without each of the commonest dependency labels, such as nsubj "
            "for a subject. One label may stand in for another, so the losses do not add up.",
            chart(marks, f"Loss in {unit_of(verdict['metric'])}", solid=0),
        )


def _size(part: Mapping[str, Any]) -> str:
    return f"{part['examples']:,} examples"

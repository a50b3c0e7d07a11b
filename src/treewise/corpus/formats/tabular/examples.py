"""From a row's values to an example."""

import re
import unicodedata
from collections.abc import Mapping

from treewise.corpus.formats.tabular.table import Job
from treewise.corpus.formats.tabular.values import (
    is_blank,
    name_of,
    normalized,
    offset_of,
    string_of,
)
from treewise.corpus.records import Example, Instance, Span, Text
from treewise.errors import TreewiseError
from treewise.tasks import TASKS

_MARK = re.compile(r"(</?e[12]>)", re.IGNORECASE)


def example_of(values: Mapping[str, object], job: Job, id: str) -> Example:
    labelled = job.options.labelled
    stored = string_of(values.get("text"), "text")
    names = [f"e{i + 1}" for kind, i in TASKS[job.task].reads if kind == "span"]
    spans: dict[str, Span] = {}
    if names:
        stored, spans = _unmarked(stored) if _MARK.search(stored) else _by_offsets(stored, values)
        if unexpected := spans.keys() - names:
            raise TreewiseError(f"the task {job.task!r} has no {min(unexpected)}", "Remove it.")
    # A predicate alone: the input to predict, or in training one that has no arguments.
    only_predicate = job.task == "srl" and (
        not labelled or ("e2" not in spans and is_blank(values.get("label")))
    )
    found = tuple(_span(stored, spans, name) for name in names[: 1 if only_predicate else None])
    texts = [Text(normalized(stored).strip())]
    if job.task == "pair":
        texts.append(Text(normalized(string_of(values.get("text_b"), "second text")).strip()))
    group = "" if is_blank(values.get("group")) else name_of(values["group"], "group")
    if only_predicate:
        return Example(id, tuple(texts), (), found, group=group)
    label = name_of(values.get("label"), "label") if labelled else None
    instance = Instance(label, found, _types(values, names))
    predicates = found[:1] if job.task == "srl" else ()
    return Example(id, tuple(texts), (instance,), predicates, group=group)


def _unmarked(marked: str) -> tuple[str, dict[str, Span]]:
    pieces = _MARK.split(marked)
    offsets, length = {}, 0
    for before, mark in zip(pieces[::2], map(str.lower, pieces[1::2]), strict=False):
        if mark in offsets:
            raise TreewiseError(f"the text has {mark} twice", "Give each span a row of its own.")
        offsets[mark] = length = length + len(before)
    spans = {}
    for name in ("e1", "e2"):
        start, end = offsets.get(f"<{name}>"), offsets.get(f"</{name}>")
        if start is not None and end is not None and start <= end:
            spans[name] = start, end
        elif (start, end) != (None, None):
            raise TreewiseError(f"<{name}> and </{name}> do not pair up", "Correct the marks.")
    return "".join(pieces[::2]), spans


def _by_offsets(stored: str, values: Mapping[str, object]) -> tuple[str, dict[str, Span]]:
    spans = {}
    for name in ("e1", "e2"):
        fields = f"{name}_start", f"{name}_end"
        if not all(is_blank(values.get(field)) for field in fields):
            start, end = (offset_of(values.get(field), field) for field in fields)
            spans[name] = start, end
    # Saving a file can split accents off and lengthen line ends after the offsets were counted.
    for text in (stored, normalized(stored)):
        if all(_is_whole_words(text, *span) for span in spans.values()):
            return text, spans
    return stored, spans


def _is_whole_words(text: str, start: int, end: int) -> bool:
    def inside_word(offset: int) -> bool:
        around = text[offset - 1 : offset + 1]
        return len(around) == 2 and all(c.isalnum() or unicodedata.combining(c) for c in around)

    is_trimmed = len(text[start:end].strip()) == end - start
    return is_trimmed and not inside_word(start) and not inside_word(end)


def _span(stored: str, spans: Mapping[str, Span], name: str) -> Span:
    """A span of the stored text, without its outer spaces, as a span of the cleaned text."""
    if name not in spans:
        raise TreewiseError(
            f"the row has no {name}",
            f"Mark it in the text as <{name}>..</{name}>, or give {name}_start and {name}_end.",
        )
    start, end = spans[name]
    inside = stored[start:end]
    if end > len(stored) or not inside.strip():
        raise TreewiseError(
            f"{name}, from {start} to {end}, is empty or outside the {len(stored)} characters",
            "Correct it; offsets count characters from 0, and the end is not included.",
        )
    start, end = end - len(inside.lstrip()), start + len(inside.rstrip())
    return len(normalized(stored[:start]).lstrip()), len(normalized(stored[:end]).lstrip())


def _types(values: Mapping[str, object], names: list[str]) -> tuple[str, ...]:
    fields = [f"{name}_type" for name in names]
    if all(is_blank(values.get(field)) for field in fields):
        return ()
    return tuple(name_of(values.get(field), field) for field in fields)

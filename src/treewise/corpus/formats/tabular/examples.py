"""From a row's values to an example."""

from collections.abc import Mapping

from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.corpus.formats.tabular.labels import label_of
from treewise.corpus.formats.tabular.spans import spans_of
from treewise.corpus.formats.tabular.table import Context, LeftOut
from treewise.corpus.formats.tabular.values import (
    is_blank,
    name_of,
    normalized,
    string_of,
)
from treewise.corpus.records import Example, Instance, Span, Text


def example_of(values: Mapping[str, object], context: Context, id: str) -> Example | LeftOut:
    labelled = context.options.labelled
    is_blank_label = not labelled or is_blank(values.get("label"))
    if isinstance(label := None if is_blank_label else label_of(values["label"], context), LeftOut):
        return label
    stored = string_of(values.get("text"), "text")
    names = [f"e{i + 1}" for kind, i in TASKS[context.task].reads if kind == "span"]
    spans: dict[str, Span] = {}
    if names:
        stored, spans = spans_of(stored, values, context, id)
        if unexpected := spans.keys() - names:
            raise TreewiseError(f"the task {context.task!r} has no {min(unexpected)}", "Remove it.")
    # A predicate alone: the input to predict, or in training one that has no arguments.
    only_predicate = (
        context.task == "srl" and is_blank_label and (not labelled or "e2" not in spans)
    )
    found = tuple(_span(stored, spans, name) for name in names[: 1 if only_predicate else None])
    texts = [Text(normalized(stored).strip())]
    if context.task == "pair":
        texts.append(Text(normalized(string_of(values.get("text_b"), "second text")).strip()))
    group = "" if is_blank(values.get("group")) else name_of(values["group"], "group")
    if only_predicate:
        return Example(id, tuple(texts), (), found, group=group)
    if labelled and label is None:
        raise TreewiseError("the label is missing or empty", "Fill it in.")
    instance = Instance(label, found, _types(values, names))
    predicates = found[:1] if context.task == "srl" else ()
    return Example(id, tuple(texts), (instance,), predicates, group=group)


def _span(stored: str, spans: Mapping[str, Span], name: str) -> Span:
    """A span of the stored text, without its outer spaces, as a span of the cleaned text."""
    if name not in spans:
        raise TreewiseError(
            f"the row has no {name}",
            f"Mark it in the text as <{name}>..</{name}>, give {name}_start and {name}_end, or "
            f"name the column of its words with --{name}-column.",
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

"""From a row's values to an example."""

from collections.abc import Mapping

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular.columns import span_names
from treewise.corpus.formats.tabular.labels import label_of
from treewise.corpus.formats.tabular.spans import spans_of
from treewise.corpus.formats.tabular.table import Context, LeftOut
from treewise.corpus.formats.tabular.values import is_blank, name_of, string_of
from treewise.corpus.records import Example, Instance, Span, Text
from treewise.corpus.repair import REPAIRED, cleaned, is_damaged


def example_of(values: Mapping[str, object], context: Context, number: str) -> Example | LeftOut:
    """`number` is the id of a row that has none."""
    labelled = context.options.labelled
    id = number if is_blank(values.get("id")) else name_of(values["id"], "id")
    is_blank_label = not labelled or is_blank(values.get("label"))
    if isinstance(label := None if is_blank_label else label_of(values["label"], context), LeftOut):
        return label
    stored = string_of(values.get("text"), "text")
    spans: dict[str, Span] = {}
    if names := span_names(context.task):
        stored, spans = spans_of(stored, values, context, id)
        if unexpected := spans.keys() - names:
            raise TreewiseError(f"the task {context.task!r} has no {min(unexpected)}", "Remove it.")
    # A predicate alone: the input to predict, or in training one that has no arguments.
    only_predicate = (
        context.task == "srl" and is_blank_label and (not labelled or "e2" not in spans)
    )
    found = tuple(_span(stored, spans, name) for name in names[: 1 if only_predicate else None])
    texts = [Text(stored)]
    if context.task == "pair":
        texts.append(Text(string_of(values.get("text_b"), "second text")))
    if labelled and label is None and not only_predicate:
        raise TreewiseError("the label is missing or empty", "Fill it in.")
    instances = () if only_predicate else (Instance(label, found, _types(values, names)),)
    predicates = found[:1] if context.task == "srl" else ()
    group = "" if is_blank(values.get("group")) else name_of(values["group"], "group")
    part = "" if is_blank(values.get("slice")) else name_of(values["slice"], "slice")
    example = Example(id, tuple(texts), instances, predicates, part, group)
    if is_damaged(example):
        context.count(REPAIRED, id)
    return cleaned(example)


def _span(stored: str, spans: Mapping[str, Span], name: str) -> Span:
    if name not in spans:
        raise TreewiseError(
            f"the row has no {name}",
            f"Mark it in the text as <{name}>..</{name}>, give {name}_start and {name}_end, or "
            f"name the column of its words with --{name}-column.",
        )
    start, end = spans[name]
    if end > len(stored) or not stored[start:end].strip():
        raise TreewiseError(
            f"{name}, from {start} to {end}, is empty or outside the {len(stored)} characters",
            "Correct it; offsets count characters from 0, and the end is not included.",
        )
    return start, end


def _types(values: Mapping[str, object], names: list[str]) -> tuple[str, ...]:
    fields = [f"{name}_type" for name in names]
    if all(is_blank(values.get(field)) for field in fields):
        return ()
    return tuple(name_of(values.get(field), field) for field in fields)

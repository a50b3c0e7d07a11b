"""Turns the records of an annotation tool or a relation corpus into a table's rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular.table import Context, LeftOut, Row
from treewise.corpus.formats.tabular.tools import (
    TOOLS,
    WITH_SPANS,
    Annotated,
    Mention,
    Record,
    Tool,
)

LEFT_OUT = "left_out_by_its_tool"  # a row's key for what stands in its label's place


def tool_of(records: Sequence[Record], context: Context) -> Tool | None:
    """None for an ordinary table, which may have such keys beside its own columns."""
    if context.task in WITH_SPANS and any(map(_has_own_spans, records)):
        return None
    found = [tool for tool in TOOLS if any(map(tool.wrote, records))]
    if fitting := next((tool for tool in found if context.task in tool.tasks), None):
        return fitting
    if (
        found
        and not context.options.text_column
        and not any("text" in record for record in records)
    ):
        cause = f"this is a file of {found[0].name}, which cannot give the task {context.task}"
        raise TreewiseError(cause, f"Pass --task {' or '.join(found[0].tasks)}.")
    return None


def _has_own_spans(record: Record) -> bool:
    return "e1_start" in record or any("<e1>" in v for v in record.values() if isinstance(v, str))


def is_one_record(document: Record) -> bool:
    return any(tool.wrote(document) for tool in TOOLS)


def rows_of(records: Iterable[Row], tool: Tool, context: Context) -> Iterator[Row]:
    """A row for each text or, in the tasks with spans, for each annotated relation or mention."""
    for record in records:
        if isinstance(record.values, Mapping):
            yield from (replace(record, values=row) for row in _rows(record.values, tool, context))
        else:
            yield record


def _rows(record: Record, tool: Tool, context: Context) -> list[Record | LeftOut | TreewiseError]:
    try:
        found = tool.annotated(record, context)
        texts = [found] if isinstance(found, Annotated) else [*found]
    except TreewiseError as error:
        return [error]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        problem = f"lacks {error}" if isinstance(error, KeyError) else "is malformed"
        return [TreewiseError(f"this record of {tool.name} {problem}", "Export it again.")]
    rows: list[Record | LeftOut | TreewiseError] = []
    for text in texts:
        decisions = list(_decisions(text, context.task))
        for decision in decisions:
            row = {**record, **text.columns, **decision}
            if context.task in WITH_SPANS and record.get("id") is not None:
                row["id"] = f"{record['id']}:{len(rows) + 1}"
            rows.append(row | {LEFT_OUT: text.left_out} if text.left_out else row)
        if not decisions:
            rows.append(text.left_out or LeftOut(f"texts with no annotated {context.task}"))
    return rows


def _decisions(text: Annotated, task: str) -> Iterator[Record]:
    if task == "relation":
        for subject, target, label in text.relations:
            typed = subject.type is not None and target.type is not None
            yield _span("e1", subject, typed) | _span("e2", target, typed) | {"label": label}
    elif task == "entity":
        yield from (_span("e1", one, typed=False) | {"label": one.type} for one in text.mentions)
    else:
        yield {}


def _span(name: str, mention: Mention, typed: bool) -> dict[str, Any]:
    columns = {name: mention.text, f"{name}_start": mention.start, f"{name}_end": mention.end}
    return columns | {f"{name}_type": mention.type if typed else None}

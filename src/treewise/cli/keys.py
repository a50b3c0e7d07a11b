"""Files that give each id a label: answer keys, and predictions by treewise or anything else."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.lines import located
from treewise.corpus.formats.tabular.labels import label_of
from treewise.corpus.formats.tabular.opening import open_table
from treewise.corpus.formats.tabular.table import Context, LeftOut, Row, TableOptions
from treewise.corpus.formats.tabular.values import is_blank, name_of
from treewise.corpus.records import Example

log = logging.getLogger(__name__)
# The table reader wants a text and a label. Here the id stands for the text.
_NAMED: dict[str, Any] = {"text_column": "id"}
_BARE: dict[str, Any] = {"text_column": "1", "label_column": "2", "header": False}
_FORMULA_GUARD = re.compile(r"^'(?=[=+@-])")  # as `predict` writes it in CSV


@dataclass(frozen=True)
class Key:
    labels: dict[str, str] = field(default_factory=dict)  # by id
    groups: dict[str, str] = field(default_factory=dict)  # by id, if a column has them
    examples: list[Example] = field(default_factory=list)  # if the file was read with its texts
    task: str = ""  # that they were read for


def read_key(path: Path, encoding: str | None, group_column: str | None = None) -> Key | None:
    """None if the file has neither columns of ids and labels nor just such lines."""
    for options in (_NAMED, _BARE):
        settings = TableOptions(encoding=encoding, group_column=group_column, **options)
        context = Context("document", settings, log.warning)
        if _fits(path, context):
            with located(path), open_table(path, context) as table:
                return _by_id(table.rows, path, context)
    return None


def _fits(path: Path, context: Context) -> bool:
    try:
        with open_table(path, Context(context.task, context.options, lambda _: None)) as table:
            if context.options.header is not False:  # a tool's export has more to it than columns
                return table.layout.tool is None
            first = next(_first_cells(table.rows), "text")
            is_id = first.lower() != "text" and len(first.split()) == 1
            return is_id and len(table.layout.columns) == 2 + bool(context.options.group_column)
    except TreewiseError:
        return False


def _first_cells(rows: Iterable[Row]) -> Iterator[str]:
    return (str(row.values.get("text")) for row in rows if isinstance(row.values, dict))


def _by_id(rows: Iterable[Row], path: Path, context: Context) -> Key:
    found = Key()
    for row in rows:
        with located(path, row.line):
            if isinstance(row.values, TreewiseError):
                raise row.values
            if isinstance(row.values, LeftOut):
                continue
            if isinstance(found_label := label_of(row.values.get("label"), context), LeftOut):
                continue
            names = name_of(row.values.get("text"), "id"), found_label
            id, label = (_FORMULA_GUARD.sub("", name) for name in names)
            if id in found.labels:
                raise TreewiseError(f"the id {id!r} occurs twice", "Give each example its own.")
            found.labels[id] = label
            if not is_blank(group := row.values.get("group")):
                found.groups[id] = name_of(group, "group")
    return found

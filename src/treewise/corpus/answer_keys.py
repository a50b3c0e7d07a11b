"""Files that give each id a label: answer keys, and predictions by treewise or anything else."""

import json
import logging
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.lines import located, numbered_lines
from treewise.corpus.formats.request import checked
from treewise.corpus.formats.tabular.labels import label_of, no_labels
from treewise.corpus.formats.tabular.opening import open_table
from treewise.corpus.formats.tabular.table import (
    GOLD,
    PREDICTIONS,
    Context,
    Layout,
    LeftOut,
    Row,
    TableFile,
    TableOptions,
)
from treewise.corpus.formats.tabular.values import is_blank, name_of
from treewise.corpus.records import Example
from treewise.corpus.userfiles import Input

log = logging.getLogger(__name__)
_BARE: dict[str, Any] = {"id_column": "1", "label_column": "2", "header": False}
_FORMULA_GUARD = re.compile(r"^'(?=[=+@-])")  # as `predict` writes it in CSV
_HEADING = re.compile(r"(?i)labels?|gold|pred(s|icted|ictions?)?|y_\w+|\w+_label")
# A few words. Only brackets, as in Part-Whole(e1,e2), may hold a separator.
_LIKE_A_LABEL = re.compile(r"(?![{\[])(([^\s,;|(]|\([^()]*\))++( |$)){1,4}")


@dataclass(frozen=True)
class Key:
    labels: dict[str, str]  # by id
    has_ids: bool = True  # False where the rows' numbers stand for them
    layout: Layout | None = None
    groups: dict[str, str] = field(default_factory=dict)  # by id, if a column has them
    examples: list[Example] = field(default_factory=list)  # if the file was read with its texts
    rows: list[str] = field(default_factory=list)  # all the ids, also of rows without a label


def read_gold(source: Input) -> Key | None:
    """None if the file has more than ids and labels to it, or has no such columns."""
    key = _label_lines(source, ()) or _table(source, GOLD)
    if not key or source.options.get("exact_labels"):
        return key
    with located(source.path):
        marks = no_labels(Counter(key.labels.values()))
    labels = {id: label for id, label in key.labels.items() if label not in marks}
    if left_out := [id for id in key.labels if id not in labels]:
        log.warning("Left out, having no label: %d, such as %r.", len(left_out), left_out[0])
    return replace(key, labels=labels)


def read_predictions(source: Input, known: Collection[str]) -> Key:
    """`known` are the gold file's labels."""
    if not (key := _label_lines(source, known) or _table(source, PREDICTIONS)):
        raise TreewiseError(
            "there are no predictions here",
            "Give what `treewise predict` writes, the columns id and prediction, lines of an id, "
            "a tab and a label, or one label a line.",
            file=source.path,
        )
    if key.has_ids or not key.layout or key.layout.columns[0] in key.layout.used.values():
        return key
    # Under whatever name, a first column of distinct codes has the ids.
    with suppress(TreewiseError):
        first = "1" if key.layout.header else key.layout.columns[0]
        named = _table(replace(source, options={"id_column": first}), PREDICTIONS)
        if named and all(re.fullmatch(r"(?a)(?!0\.\d)[\w#:/.-]+", id) for id in named.labels):
            return named
    return key


def _label_lines(source: Input, known: Collection[str]) -> Key | None:
    encoding = source.options.get("encoding")
    try:
        lines = [text.strip() for _, text in numbered_lines(source.path, encoding)]
    except TreewiseError:  # no text
        return None
    if lines and _HEADING.fullmatch(lines[0]) and lines[0] not in known:
        del lines[0]
    with suppress(ValueError, TypeError, RecursionError):  # a JSON list of labels
        if lines and lines[0].startswith("[") and not any("{" in line for line in lines):
            lines = [str(label) for label in json.loads("".join(lines))]
    cells = [re.sub(r'^"([^"]*)"$|^__label__', r"\1", line) for line in lines]
    if not cells or not all(cell in known or _LIKE_A_LABEL.fullmatch(cell) for cell in cells):
        return None
    labels = {str(number): _name(cell, "label") for number, cell in enumerate(cells, 1)}
    return Key(labels, has_ids=False, rows=list(labels))


def _table(source: Input, side: str) -> Key | None:
    for options in (source.options, _BARE | source.options):
        context = Context(side, checked(TableOptions, options))
        if _fits(source, context):
            with open_table(source.path, replace(context, note=log.warning)) as table:
                return _by_id(table, source, context)
    return None


def _fits(source: Input, context: Context) -> bool:
    try:
        with open_table(source.path, context) as table:
            layout, first = table.layout, next(table.rows, Row({})).values
    except TreewiseError:
        return False
    if layout.header is not False:  # a tool's export has more to it than columns
        return layout.tool is None
    id = str(first.get("id", "")) if isinstance(first, dict) else ""
    return len(id.split()) == 1 and id != "text" and len(layout.columns) == len(layout.used)


def _by_id(table: TableFile, source: Input, context: Context) -> Key:
    key = Key({}, "id" in table.layout.used, table.layout)
    for number, row in enumerate(table.rows, 1):
        with located(source.path, row.line):
            if isinstance(values := row.sound(), LeftOut):
                continue
            id = _name(values.get("id") if key.has_ids else number, "id")
            if id in key.labels:
                raise TreewiseError(f"the id {id!r} occurs twice", "Give each example its own.")
            key.rows.append(id)
            if isinstance(label := label_of(values.get("label"), context), LeftOut):
                continue
            key.labels[id] = _name(label, "label")
            if not is_blank(group := values.get("group")):
                key.groups[id] = name_of(group, "group")
    return key


def _name(cell: object, what: str) -> str:
    return _FORMULA_GUARD.sub("", name_of(cell, what))

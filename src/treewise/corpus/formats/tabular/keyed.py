"""Files whose rows carry their own column names: JSON, JSON Lines and spaCy's DocBin."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from typing import IO, Any, TextIO, TypeGuard

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.json_values import Value, document_values, is_by_lines, line_values
from treewise.corpus.formats.tabular import columns, exports
from treewise.corpus.formats.tabular.table import (
    SAMPLE_ROWS,
    Context,
    Layout,
    LeftOut,
    Row,
    TableFile,
)


def json_table(stream: TextIO, suffix: str, context: Context) -> TableFile:
    if is_by_lines(stream, suffix):
        return table_of(
            map(_row, line_values(stream)), Layout("JSON Lines", stream.encoding), context
        )
    values = document_values(stream)
    if values and values[0].line is values[0].record is None:
        document = values[0].content
        records = _unwrapped(document, context) if isinstance(document, dict) else [document]
        values = [Value(record, record=number) for number, record in enumerate(records, 1)]
    return table_of(map(_row, values), Layout("JSON", stream.encoding), context)


def docbin_table(stream: IO[bytes], context: Context) -> TableFile:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        records = [doc.to_json() for doc in DocBin().from_bytes(stream.read()).get_docs(Vocab())]
    except (ValueError, LookupError, TypeError, zlib.error):
        raise TreewiseError("this is no spaCy DocBin, or a damaged one", "Save it again.") from None
    values = (Value({"ents": []} | one, record=n) for n, one in enumerate(records, 1))
    return table_of(map(_row, values), Layout("DocBin"), context)


def _row(value: Value) -> Row:
    """A row by the file's own keys; a bare string is a text, under no key."""
    content = {"": value.content} if isinstance(value.content, str) else value.content
    if not isinstance(content, dict | TreewiseError):
        content = TreewiseError("the row is no JSON object", 'Write it as {"text": ...}.')
    return Row(content, value.line, value.record)


def _unwrapped(document: dict[str, Any], context: Context) -> list[Any]:
    """The rows of {"data": [...]}, of columns as pandas writes them, or the object as one row."""
    if exports.is_one_record(document):
        return [document]
    if "text" not in columns.named_fields(list(document), context):
        tables = {key: rows for key, rows in document.items() if _is_list_of(rows, dict)}
        if tables and all({"h", "t"} <= rows[0].keys() for rows in tables.values()):  # FewRel
            return [{"relation": label} | row for label, rows in tables.items() for row in rows]
        if len(tables) > 1:
            raise TreewiseError(
                f"the file holds several tables: {', '.join(tables)}", "Give each its own file."
            )
        if tables:
            return next(iter(tables.values()))
        names, rows = document.get("columns"), document.get("data")
        if _is_list_of(names, str) and _is_list_of(rows, list):
            return [dict(zip(names, row, strict=False)) for row in rows]
    if not document or not all(isinstance(value, list | dict) for value in document.values()):
        return [document]
    by_index = {
        key: column if isinstance(column, dict) else dict(enumerate(column))
        for key, column in document.items()
    }
    indices = dict.fromkeys(chain.from_iterable(by_index.values()))
    return [{key: column.get(index) for key, column in by_index.items()} for index in indices]


def _is_list_of(value: object, kind: type) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and bool(value) and all(isinstance(v, kind) for v in value)


def _peeked(rows: Iterator[Row]) -> tuple[list[Mapping[str, Any]], Iterator[Row]]:
    """The first sound records, and all the rows still."""
    sample = list(islice(rows, SAMPLE_ROWS))
    return [row.values for row in sample if isinstance(row.values, Mapping)], chain(sample, rows)


def table_of(rows: Iterator[Row], layout: Layout, context: Context) -> TableFile:
    sample, rows = _peeked(rows)
    columns.check_width(max(map(len, sample), default=0))
    if tool := exports.tool_of(sample, context):
        layout = replace(layout, tool=tool.name)
        sample, rows = _peeked(exports.rows_of(rows, tool, context))
    names = tuple(dict.fromkeys(chain.from_iterable(sample)))

    def key_of(names: tuple[str, ...], context: Context) -> dict[str, str]:
        found = {"text": 0} if names == ("",) else columns.named_columns(names, context)
        return {field: names[position] for field, position in found.items()}

    # Rows may spell their keys differently, so the layout is that of all of them together.
    used: dict[str, str] = {}
    for keys in dict.fromkeys(map(tuple, sample)):
        used = columns.preferred(used, key_of(keys, context), context)
    if names:
        columns.check_columns(
            {field: names.index(key) for field, key in used.items()}, names, context
        )

    @lru_cache(64)
    def usable(keys: tuple[str, ...]) -> dict[str, str]:
        """A row that lacks a column must not have another taken for it."""
        found = key_of(keys, context).items()
        return {
            f: key
            for f, key in found
            if key == used.get(f) or not columns.is_alias(f, key, context)
        }

    def by_field(row: Row) -> Row:
        if not isinstance(row.values, Mapping):
            return row
        try:
            values = {field: row.values[key] for field, key in usable(tuple(row.values)).items()}
        except TreewiseError as error:
            return replace(row, values=error)
        if isinstance(verdict := row.values.get(exports.LEFT_OUT), LeftOut | TreewiseError):
            values["label"] = verdict
        return replace(row, values=values)

    shown = tuple(name for name in names if name != exports.LEFT_OUT)
    return TableFile(replace(layout, columns=shown, used=used), map(by_field, rows))

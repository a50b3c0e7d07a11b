"""Files whose rows carry their own column names: JSON, JSON Lines and spaCy's DocBin."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from typing import IO, Any, TextIO, TypeGuard

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import columns, exports
from treewise.corpus.formats.tabular.json_rows import document_rows, is_by_lines, line_rows
from treewise.corpus.formats.tabular.table import SAMPLE_ROWS, Context, Layout, Row, TableFile


def json_table(stream: TextIO, suffix: str, context: Context) -> TableFile:
    if is_by_lines(stream, suffix):
        return table_of(line_rows(stream), Layout("JSON Lines", stream.encoding), context)
    rows = document_rows(stream, lambda document: _unwrapped(document, context))
    return table_of(iter(rows), Layout("JSON", stream.encoding), context)


def docbin_table(stream: IO[bytes], context: Context) -> TableFile:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        records = [doc.to_json() for doc in DocBin().from_bytes(stream.read()).get_docs(Vocab())]
    except (ValueError, LookupError, TypeError, zlib.error):
        raise TreewiseError("this is no spaCy DocBin, or a damaged one", "Save it again.") from None
    rows = (Row({"ents": []} | one, record=number) for number, one in enumerate(records, 1))
    return table_of(rows, Layout("DocBin"), context)


def _unwrapped(document: dict[str, Any], context: Context) -> list[Any]:
    """The rows of {"data": [...]}, of records by id or of pandas' columns, or else one row."""
    if exports.is_one_record(document):
        return [document]
    if columns.needed_fields(context)[0] not in columns.named_fields(list(document), context):
        tables = {key: rows for key, rows in document.items() if _is_list_of(rows, dict)}
        if tables and all({"h", "t"} <= rows[0].keys() for rows in tables.values()):  # FewRel
            return [{"relation": label} | row for label, rows in tables.items() for row in rows]
        if len(tables) > 1:
            raise TreewiseError(
                f"the file holds several tables: {', '.join(tables)}", "Give each its own file."
            )
        if tables:
            return next(iter(tables.values()))
        if _is_keyed_by_id(document, context):
            own = {str(record.get("id")) for record in document.values()}
            if len(own) == len(document):
                return [{"id": key} | record for key, record in document.items()]
            return [record | {"id": key} for key, record in document.items()]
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


def _is_keyed_by_id(document: dict[str, Any], context: Context) -> bool:
    """And not by column, which has the same shape."""
    records = list(document.values())
    if columns.named_fields(list(document), context) or not _is_list_of(records, dict):
        return False
    return not all(map(str.isdecimal, records[0]))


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
    # Rows may spell their keys differently, so each goes by its first spelling.
    names: list[str] = []
    for keys in dict.fromkeys(map(tuple, sample)):
        known = set(map(columns.key_of, names))
        names += [key for key in keys if columns.key_of(key) not in known | {exports.LEFT_OUT}]
    found = columns.named_columns(names, context)
    if names:
        columns.check_columns(found, names, [[*map(row.get, names)] for row in sample], context)
    used = {field: names[position] for field, position in found.items()}
    wanted = {field: used.get(field, field) for field in columns.all_fields(context)}

    @lru_cache(64)
    def spelled(keys: tuple[str, ...]) -> dict[str, str]:
        own = {columns.key_of(key): key for key in keys}
        return {f: n if n in keys else own.get(columns.key_of(n), n) for f, n in wanted.items()}

    def by_field(row: Row) -> Row:
        if not isinstance(record := row.values, Mapping):
            return row
        values = {field: record.get(key) for field, key in spelled(tuple(record)).items()}
        if exports.LEFT_OUT in record:
            values["label"] = record[exports.LEFT_OUT]
        return replace(row, values=values)

    return TableFile(replace(layout, columns=tuple(names), used=used), map(by_field, rows))

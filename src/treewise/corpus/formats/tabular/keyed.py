"""Files whose rows carry their own column names: JSON, JSON Lines and Parquet."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO, TypeGuard

from treewise.corpus.formats.tabular import columns
from treewise.corpus.formats.tabular.table import SAMPLE_ROWS, Job, Layout, Row, Table
from treewise.errors import TreewiseError

_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_PARQUET_BATCH = 1000


def looks_like_json(stream: TextIO) -> bool:
    stream.seek(0)
    return bool(re.match(r'\s*(\{\s*"|\[\s*(\{\s*"|"))', stream.read(1000)))


def json_table(stream: TextIO, suffix: str, job: Job) -> Table:
    """One document or a value a line, by content: the two suffixes are often mixed up."""
    lines = _filled_lines(stream)
    (_, first), second = next(lines, (0, "")), next(lines, None)
    if not first:
        raise TreewiseError("the file is empty", "Check the path, or export it again.")
    by_lines = suffix in (".jsonl", ".ndjson") and not first.lstrip().startswith("[")
    if second and (by_lines or not isinstance(_decoded(first), TreewiseError)):
        rows = (_row(_decoded(text), line) for line, text in _filled_lines(stream))
        return _table_of(rows, Layout("JSON Lines", stream.encoding), job)
    stream.seek(0)
    text = re.sub("\r\n?", "\n", stream.read())
    return _table_of(_document_rows(text, job), Layout("JSON", stream.encoding), job)


def _filled_lines(stream: TextIO) -> Iterator[tuple[int, str]]:
    stream.seek(0)
    lines = enumerate((text.removeprefix("\ufeff") for text in stream), 1)
    return ((line, text) for line, text in lines if text.strip())


def _decoded(text: str) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        return TreewiseError(
            f"this is not valid JSON ({problem})",
            "Correct it; JSON allows no comments and no comma after a last item.",
            line=error.lineno,
        )
    except (ValueError, RecursionError):
        return TreewiseError("the JSON is too deeply nested, or has a huge number", "Simplify it.")


def _row(value: object, line: int | None = None, record: int | None = None) -> Row:
    """A row by the file's own keys; a bare string is a text, under no key."""
    if isinstance(value, str):
        value = {"": value}
    elif not isinstance(value, dict | TreewiseError):
        value = TreewiseError("the row is no JSON object", 'Write it as {"text": ...}.')
    return Row(value, line, record)


def _document_rows(text: str, job: Job) -> Iterator[Row]:
    document = _decoded(text)
    if isinstance(document, TreewiseError):
        raise document
    if isinstance(document, list) and "\n" in text.strip():
        return map(_row, document, _item_lines(text))
    records = _unwrapped(document, job) if isinstance(document, dict) else document
    records = records if isinstance(records, list) else [records]
    return (_row(value, record=number) for number, value in enumerate(records, 1))


def _item_lines(text: str) -> Iterator[int]:
    """The line on which each item of a valid array begins."""
    decoder = json.JSONDecoder(strict=False)
    line, counted, end = 1, 0, text.index("[") + 1
    while gap := _BETWEEN_ITEMS.match(text, end):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        yield line
        _, end = decoder.raw_decode(text, counted)


def _unwrapped(document: dict[str, Any], job: Job) -> list[Any]:
    """The rows of {"data": [...]}, of columns as pandas writes them, or the object as one row."""
    if "text" not in columns.named_fields(list(document), job):
        tables = {key: rows for key, rows in document.items() if _is_list_of(rows, dict)}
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


def _table_of(rows: Iterator[Row], layout: Layout, job: Job) -> Table:
    sample = list(islice(rows, SAMPLE_ROWS))
    keys = (row.values for row in sample if isinstance(row.values, Mapping))
    names = tuple(dict.fromkeys(chain.from_iterable(keys)))

    @lru_cache(64)
    def key_of(names: tuple[str, ...]) -> dict[str, str]:
        found = {"text": 0} if names == ("",) else columns.named_columns(names, job)
        return {field: names[position] for field, position in found.items()}

    def by_field(row: Row) -> Row:
        if isinstance(row.values, TreewiseError):
            return row
        try:
            values = {field: row.values[key] for field, key in key_of(tuple(row.values)).items()}
        except TreewiseError as error:
            return replace(row, values=error)
        return replace(row, values=values)

    # Rows may spell their keys differently, so the layout is that of all of them together.
    used: dict[str, str] = {}
    for row in sample:
        used = key_of(tuple(row.values)) | used if isinstance(row.values, Mapping) else used
    if names:
        columns.check_columns({field: names.index(key) for field, key in used.items()}, names, job)
    return Table(replace(layout, columns=names, used=used), map(by_field, chain(sample, rows)))


@contextmanager
def parquet_table(path: Path, job: Job) -> Iterator[Table]:
    from pyarrow import ArrowException, parquet

    def rows(keys: Mapping[str, str]) -> Iterable[dict[str, object]]:
        wanted = list(dict.fromkeys(keys.values()))
        try:
            for batch in file.iter_batches(_PARQUET_BATCH, columns=wanted, use_threads=False):
                for row in batch.to_pylist():
                    yield {field: row[key] for field, key in keys.items()}
        except (ArrowException, OSError, UnicodeDecodeError):
            raise damaged from None

    damaged = TreewiseError("the Parquet file is truncated or damaged", "Export it again.")
    try:
        # With a buffer, a row group of any size is read a page at a time.
        file = parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    except (ArrowException, OSError):
        raise damaged from None
    with file:
        names = tuple(file.schema_arrow.names)
        found = columns.named_columns(names, job)
        columns.check_columns(found, names, job)
        used = {field: names[position] for field, position in found.items()}
        numbered = (Row(values, record=number) for number, values in enumerate(rows(used), 1))
        yield Table(Layout("Parquet", columns=names, used=used), numbered)

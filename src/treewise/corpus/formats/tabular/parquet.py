"""Parquet files, with the class names that Hugging Face keeps in their metadata."""

import json
from collections.abc import Iterator
from typing import IO, Any

from pyarrow import ArrowException, parquet

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import keyed
from treewise.corpus.formats.tabular.table import Context, Layout, LeftOut, Row, TableFile

_BATCH = 1000
_HIDDEN = LeftOut(
    "rows whose label is hidden as -1", "Give a split with labels; `predict` takes this one."
)


def parquet_table(stream: IO[bytes], context: Context) -> TableFile:
    records = enumerate(_records(stream, context), 1)
    rows = (Row(record, record=number) for number, record in records)
    return keyed.table_of(rows, Layout("Parquet"), context)


def _records(stream: IO[bytes], context: Context) -> Iterator[dict[str, Any]]:
    try:
        # With a buffer, a row group of any size is read a page at a time.
        file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        classes = _classes(file.schema_arrow.metadata or {}, context)
        for batch in file.iter_batches(_BATCH, use_threads=False):
            for row in batch.to_pylist():
                yield row | {key: _named(row[key], classes[key]) for key in classes.keys() & row}
    except (ArrowException, OSError, UnicodeDecodeError):
        cause = "the Parquet file is truncated or damaged"
        raise TreewiseError(cause, "Export it again.") from None


def _classes(metadata: dict[bytes, bytes], context: Context) -> dict[str, dict[int, object]]:
    """For each column of classes, what its numbers stand for."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        columns = {key: one for key, one in features.items() if isinstance(one, dict)}
        names = {key: one.get("feature", one).get("names") for key, one in columns.items()}
    except (LookupError, TypeError, ValueError, AttributeError):
        return {}
    return {
        key: {-1: _HIDDEN, **dict(enumerate(listed if context.options.class_names else ()))}
        for key, listed in names.items()
        if listed
    }


def _named(label: Any, classes: dict[int, object]) -> object:
    if isinstance(label, list):
        return [_named(one, classes) for one in label]
    return classes.get(label, label) if isinstance(label, int) else label

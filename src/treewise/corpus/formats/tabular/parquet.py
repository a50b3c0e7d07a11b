"""Parquet files, with the class names that Hugging Face keeps in their metadata."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import columns
from treewise.corpus.formats.tabular.table import Context, Layout, LeftOut, Row, TableFile

_BATCH = 1000
_HIDDEN = LeftOut(
    "rows whose label is hidden as -1", "Give a split with labels; `predict` takes this one."
)


@contextmanager
def parquet_table(path: Path, context: Context) -> Iterator[TableFile]:
    from pyarrow import ArrowException, parquet

    def rows(keys: Mapping[str, str]) -> Iterable[dict[str, object]]:
        wanted = list(dict.fromkeys(keys.values()))
        try:
            for batch in file.iter_batches(_BATCH, columns=wanted, use_threads=False):
                for row in batch.to_pylist():
                    values = {field: row[key] for field, key in keys.items()}
                    yield (
                        values | {"label": _named(values["label"], classes)} if classes else values
                    )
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
        columns.check_width(len(names))
        found = columns.named_columns(names, context)
        columns.check_columns(found, names, context)
        used = {field: names[position] for field, position in found.items()}
        classes = _classes(file.schema_arrow.metadata, used.get("label"), context)
        numbered = (Row(values, record=number) for number, values in enumerate(rows(used), 1))
        yield TableFile(Layout("Parquet", columns=names, used=used), numbered)


def _classes(metadata: Any, column: str | None, context: Context) -> dict[int, object]:
    try:
        feature = json.loads(metadata[b"huggingface"])["info"]["features"][column]
        names = feature.get("feature", feature)["names"]
    except (LookupError, TypeError, ValueError, AttributeError):
        return {}
    return {-1: _HIDDEN, **dict(enumerate(names if context.options.class_names else ()))}


def _named(label: Any, classes: dict[int, object]) -> object:
    if isinstance(label, list):
        return [_named(one, classes) for one in label]
    return classes.get(label, label) if isinstance(label, int) else label

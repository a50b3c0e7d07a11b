"""Examples and texts on disk, as gzipped JSON Lines: the checksum shows a truncated file."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from treewise.common.files import atomic_file, damaged, read_json, write_json
from treewise.corpus.records import Example, Instance, Text, Tree

FORMAT_VERSION = 3  # 2: examples may have a group; 3: the summary has `training` and its flags


def write_summary(
    folder: Path,
    counts: dict[str, int],
    notes: list[str],
    sha256: str,
    training: dict[str, Any],
    shares_documents: bool = False,  # the test examples, with those that are trained on
    from_templates: bool = False,
) -> None:
    """Written after the splits, it says that the corpus is whole, and in which format."""
    content: dict[str, Any]
    content = {"splits": counts, "notes": notes, "sha256": sha256, "training": training}
    content |= {"shares_documents": shares_documents, "from_templates": from_templates}
    write_json(folder / "corpus.json", content, FORMAT_VERSION)


def read_summary(folder: Path) -> dict[str, Any]:
    return read_json(folder / "corpus.json", FORMAT_VERSION)


def _as_row(record: Any) -> dict[str, Any]:
    values = ((field, getattr(record, field.name)) for field in fields(record))
    return {field.name: value for field, value in values if value != field.default}


def write_records(path: Path, records: Iterable[Example | Text]) -> None:
    # No name or time in the header, so equal records give equal bytes.
    with (
        atomic_file(path) as partial,
        partial.open("wb") as stream,
        gzip.GzipFile("", "wb", 3, stream, mtime=0) as packed,
    ):
        for record in records:
            packed.write(json.dumps(record, default=_as_row, separators=(",", ":")).encode())
            packed.write(b"\n")


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    try:
        with gzip.open(path) as lines:
            yield from map(json.loads, lines)
    except (FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error, ValueError):
        raise damaged(path) from None


def _frozen(row: dict[str, Any]) -> dict[str, Any]:
    def freeze(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return tuple(map(tuple, value) if value and isinstance(value[0], list) else value)

    return {key: freeze(value) for key, value in row.items()}


def _text(row: dict[str, Any]) -> Text:
    values = _frozen(row)
    values["tree"] = Tree(**_frozen(row["tree"])) if "tree" in row else None
    return Text(**values)


def read_texts(path: Path) -> Iterator[Text]:
    return map(_text, _rows(path))


def read_examples(path: Path) -> Iterator[Example]:
    for row in _rows(path):
        values = _frozen(row)
        values["texts"] = tuple(map(_text, row["texts"]))
        values["instances"] = tuple(Instance(**_frozen(one)) for one in row["instances"])
        yield Example(**values)


def read_splits(folder: Path) -> dict[str, list[Example]]:
    names = read_summary(folder)["splits"]
    return {name: list(read_examples(folder / f"{name}.jsonl.gz")) for name in names}


def source_name(folder: Path) -> str:
    """The same for all corpora that were read from the same files."""
    return str(read_summary(folder)["sha256"][:12]) or "generated"

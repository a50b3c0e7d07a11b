"""The rows of a JSON or JSON Lines file, each with its place."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.lines import filled_lines
from treewise.corpus.formats.tabular.table import Row

_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_BETWEEN_INDENTED_OBJECTS = re.compile(r"(?m)(?<=^\})(?=\s*^\{)")  # as jq writes them


def looks_like_json(stream: TextIO) -> bool:
    stream.seek(0)
    return bool(re.match(r'\s*(\{\s*"|\[\s*(\{\s*"|"))', stream.read(1000)))


def is_by_lines(stream: TextIO, suffix: str) -> bool:
    """By content too, as the two suffixes are often mixed up."""
    lines = filled_lines(stream)
    (_, first), second = next(lines, (0, "")), next(lines, None)
    if not first:
        raise TreewiseError("the file is empty", "Check the path, or export it again.")
    is_named_so = (
        suffix in (".jsonl", ".ndjson") and first.strip() != "{" and first.strip()[0] != "["
    )
    return bool(second) and (is_named_so or not isinstance(_decoded(first), TreewiseError))


def line_rows(stream: TextIO) -> Iterator[Row]:
    return (_row(_decoded(text), line) for line, text in filled_lines(stream))


def document_rows(stream: TextIO, unwrapped: Callable[[dict[str, Any]], list[Any]]) -> list[Row]:
    """The items of an array, or those that `unwrapped` finds in an object."""
    stream.seek(0)
    text, joints = _BETWEEN_INDENTED_OBJECTS.subn(",", re.sub("\r\n?", "\n", stream.read()))
    text = f"[{text}]" if joints and text.lstrip().startswith("{") else text
    if isinstance(document := _decoded(text), TreewiseError):
        raise document
    if not isinstance(document, list):
        document = unwrapped(document) if isinstance(document, dict) else [document]
    elif "\n" in text.strip():
        return list(map(_row, document, _item_lines(text)))
    return [_row(item, record=number) for number, item in enumerate(document, 1)]


def _row(item: Any, line: int | None = None, record: int | None = None) -> Row:
    """By the file's own keys; a bare string is a text."""
    values = {"text": item} if isinstance(item, str) else item
    if not isinstance(values, dict | TreewiseError):
        values = TreewiseError("the row is no JSON object", 'Write it as {"text": ...}.')
    return Row(values, line, record)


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


def _item_lines(text: str) -> Iterator[int]:
    """The line on which each item of a valid array begins."""
    decoder = json.JSONDecoder(strict=False)
    line, counted, end = 1, 0, text.index("[") + 1
    while gap := _BETWEEN_ITEMS.match(text, end):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        yield line
        _, end = decoder.raw_decode(text, counted)

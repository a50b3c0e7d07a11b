"""What the line-based readers share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TextIO

from treewise.common.errors import TreewiseError
from treewise.corpus.decoding import read_lines

Line = tuple[int, str]  # its number, from 1, and its text


@contextmanager
def located(file: Path | str, line: int | None = None) -> Iterator[None]:
    """Give this place to any error in the block that has none yet."""
    try:
        yield
    except TreewiseError as error:
        raise (error if error.file else error.at(file, line or error.line)) from None


def numbered_lines(path: Path, encoding: str | None) -> Iterator[Line]:
    """The lines that are not blank."""
    return (line for line in enumerate(read_lines(path, encoding), 1) if line[1].strip())


def filled_lines(stream: TextIO) -> Iterator[Line]:
    """The same of an open file, from its beginning."""
    stream.seek(0)
    texts = enumerate((text.removeprefix("\ufeff").rstrip("\r\n") for text in stream), 1)
    return ((line, text) for line, text in texts if text.strip())


def blocks(lines: Iterable[str]) -> Iterator[list[Line]]:
    """The runs of lines between blank ones."""
    for has_text, run in groupby(enumerate(lines, 1), key=lambda line: bool(line[1].strip())):
        if has_text:
            yield list(run)


def filled(text: str) -> str:
    """The text without the space around it. An empty one is an error."""
    if not text.strip():
        raise TreewiseError("the text is empty", "Fill it in, or remove the example.")
    return text.strip()

"""Text files in whatever encoding they were saved, compressed or not."""

import codecs
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

import chardet

from treewise.common.errors import TreewiseError
from treewise.corpus.archives import File, open_file

_SAMPLE_LINES = 300
_WITH_A_MARK = ("utf-8-sig", "utf-16", "utf-32")
_FLAG = "--encoding (the `encoding` option of a dataset in params.yaml)"


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines without their ends. Only LF, CRLF and CR end a line."""
    with open_text(path, encoding) as stream:
        for line in stream:
            # Files joined with `cat` keep a byte-order mark at the start of each part.
            yield line.rstrip("\r\n").removeprefix("\ufeff")


@contextmanager
def open_text(path: File, encoding: str | None = None) -> Iterator[TextIO]:
    """With its line ends as they are. A byte-order mark overrules `encoding`."""
    found = detect_encoding(path)
    try:
        "".encode(named := codecs.lookup(encoding).name if encoding else found or "utf-8")
    except LookupError:
        remedy = "Use a name such as utf-8, gb18030 or cp1252."
        raise TreewiseError(f"{encoding!r} is no known encoding", remedy) from None
    if not (found or encoding):
        raise TreewiseError("this is no text file", "Check it, or unpack it.", file=str(path))
    if found in _WITH_A_MARK or found.startswith(f"{named}-"):  # the latter has the byte order
        named = found
    try:
        with open_file(path) as stream, io.TextIOWrapper(stream, named, newline="") as text:
            yield text
    except UnicodeError:
        with open_file(path) as stream:
            sound = stream.read().decode(named, "replace").partition("\ufffd")[0]
        cause = f"the text is not valid {named.removesuffix('-sig')}"
        remedy = f"Save the file as UTF-8, or name its encoding with {_FLAG}."
        raise TreewiseError(cause, remedy, file=str(path), line=sound.count("\n") + 1) from None


def detect_encoding(path: File) -> str:
    """Empty for what is no text. Lines of plain ASCII say nothing, however many come first."""
    with open_file(path) as stream:
        telling = (line for line in stream if not line.isascii() or b"\0" in line)
        sample = b"".join(islice(telling, _SAMPLE_LINES))
    found = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    return codecs.lookup(found["encoding"]).name if found["encoding"] else ""


def encoding_notes(files: Iterable[Path]) -> Iterator[str]:
    """An encoding that the file does not state is a guess, of which the user is told."""
    guessed: Counter[str] = Counter()
    for path in files:
        with suppress(TreewiseError):  # its reader says why
            guessed[detect_encoding(path)] += 1
    for name in sorted(guessed.keys() - {"", "utf-8", "utf-8-sig"}):
        which = f"{guessed[name]:,} of the files" if guessed.total() > 1 else "the file"
        yield f"{which} seemed to be in {name}; if letters are wrong, name another with --encoding"

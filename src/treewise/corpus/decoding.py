"""Text files in whatever encoding they were saved. An unclear one is asked for, not guessed."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from treewise.errors import TreewiseError

_CHUNK = 1 << 20
_REMEDY = (
    "Save the file as UTF-8, or name its encoding with --encoding "
    "(the `encoding` option of a dataset in params.yaml)."
)
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines without their ends. Only LF, CRLF and CR end a line."""
    with open_text(path, encoding) as stream:
        for line in stream:
            # Files joined with `cat` keep a byte-order mark at the start of each part.
            yield line.rstrip("\r\n").removeprefix("\ufeff")


def open_text(path: Path, encoding: str | None = None) -> TextIO:
    """Open a file that is known to decode, with its line ends as they are. Unpacks `.gz`."""
    if encoding is None:
        return _open(path, "rt", encoding=detect_encoding(path), newline="")
    try:
        "".encode(encoding)
    except LookupError:
        raise TreewiseError(
            f"{encoding!r} is no known encoding", "Use a name such as utf-8, gb18030 or cp1252."
        ) from None
    with _open_bytes(path) as stream:
        start = stream.read(_CHUNK)
    if marked := _marked_encoding(start):
        encoding = marked
    elif codecs.lookup(encoding).name == "utf-16":
        encoding = _unmarked_utf16(start) or "utf-16-le"
    return _open(path, "rt", encoding=_checked(path, encoding), newline="")


def detect_encoding(path: Path) -> str:
    """UTF-8, -16 or -32; else GB18030 or Windows-1252 where the bytes fit just one of them."""
    with _open_bytes(path) as stream:
        start = stream.read(_CHUNK)
    if encoding := _marked_encoding(start) or _unmarked_utf16(start):
        return _checked(path, encoding)
    if b"\0" in start:
        raise TreewiseError(
            "there is a zero byte, so this is no text file",
            "Check the path, unpack the file, or remove the byte.",
            file=path,
            line=start.count(b"\n", 0, start.index(b"\0")) + 1,
        )
    line = _first_bad_line(path, "utf-8")
    if line is None:
        return "utf-8"
    sample = _non_ascii_lines(path)
    if not _is_partly_utf8(sample):
        fitting = [
            encoding
            for encoding, fits in (("gb18030", _is_chinese), ("cp1252", _is_western))
            if _first_bad_line(path, encoding) is None and fits(sample.decode(encoding, "replace"))
        ]
        if len(fitting) == 1:
            return fitting[0]
    raise TreewiseError(
        "the text is not UTF-8, and its encoding is unclear", _REMEDY, file=path, line=line
    )


def _open(path: Path, mode: str, **options: Any) -> Any:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, mode, **options)


@contextmanager
def _open_bytes(path: Path) -> Iterator[BinaryIO]:
    try:
        with _open(path, "rb") as stream:
            yield stream
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise TreewiseError("the file is truncated or damaged", "Replace it.", file=path) from None
    except OSError as error:
        raise TreewiseError(
            f"the file cannot be read ({error.strerror})", "Check the path.", file=path
        ) from None


def _marked_encoding(start: bytes) -> str | None:
    return next((name for mark, name in _MARKS if start.startswith(mark)), None)


def _unmarked_utf16(start: bytes) -> str | None:
    """The byte order in which separators appear, if no control character does."""
    is_plain = not re.search("[\x01-\x08\ufffd]", start.decode("utf-8", "replace"))
    if b"\0" not in start or (is_plain and start.count(b"\0") < len(start) / 20):
        return None  # the latter is UTF-8 with a stray zero byte
    separators = {}
    for encoding in ("utf-16-le", "utf-16-be"):
        text = start.decode(encoding, "ignore")
        if not re.search("[\0-\b]", text):
            separators[encoding] = sum(map(text.count, "\n\r\t ,"))
    return max(separators, key=separators.__getitem__) if any(separators.values()) else None


def _first_bad_line(path: Path, encoding: str) -> int | None:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with _open_bytes(path) as stream:
        try:
            while chunk := stream.read(_CHUNK):
                line += decoder.decode(chunk).count("\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            return line + error.object[: error.start].decode(encoding, "replace").count("\n")
    return None


def _checked(path: Path, encoding: str) -> str:
    if line := _first_bad_line(path, encoding):
        name = encoding.removesuffix("-sig")
        raise TreewiseError(f"the text is not valid {name}", _REMEDY, file=path, line=line)
    return encoding


def _non_ascii_lines(path: Path) -> bytes:
    sample = bytearray()
    with _open_bytes(path) as stream:
        for line in stream:
            if not line.isascii():
                sample += line
            if len(sample) > _CHUNK:
                break
    return bytes(sample)


def _is_partly_utf8(sample: bytes) -> bool:
    """Mixed or damaged UTF-8: any other encoding would garble its sound part."""
    runs = re.findall(rb"[\x80-\xff]+", sample)
    sound = sum(len(run) for run in runs if "\ufffd" not in run.decode("utf-8", "replace"))
    return sound > 0.2 * sum(map(len, runs))


def _is_chinese(text: str) -> bool:
    """Mostly punctuation and the common characters, which are rows A1-A3 and B0-D7 of GB 2312."""
    codes = [character.encode("gb18030") for character in text if not character.isascii()]
    rows = [code[0] for code in codes if code[1] >= 0xA1]
    common = sum(0xA1 <= row <= 0xA3 or 0xB0 <= row <= 0xD7 for row in rows)
    # Korean in EUC-KR has the same shape, but stops at row C8.
    could_be_korean = len(rows) >= 10 and max(rows) <= 0xC8
    return common >= 0.8 * len(codes) and not could_be_korean


def _is_western(text: str) -> bool:
    """Accents and symbols stand among ASCII letters, and no symbol is inside a word."""
    runs = re.findall(r"[^\0-\x7f]+", text)
    clustered = sum(len(run) for run in runs if len(run) > 3)
    return clustered <= 0.1 * sum(map(len, runs)) and not re.search(
        "[A-Za-z][¡-¬¯±³¶¸¹¼-¿÷][a-z]", text
    )

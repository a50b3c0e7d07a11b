"""From cells to strings and numbers, alike whichever kind of file they come from."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import date, time, timedelta
from numbers import Number

from treewise.common.errors import TreewiseError
from treewise.corpus.repair import normalized

MAX_CHARACTERS = 100_000

_WHOLE_NUMBER = re.compile(r"(-?\d+)(\.0+)?")
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_blank(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def string_of(cell: object, what: str) -> str:
    """The cell as it stands, which offsets refer to. A reader may put an error in its place."""
    if isinstance(cell, TreewiseError):
        raise cell
    if is_blank(cell):
        raise TreewiseError(f"the {what} is missing or empty", "Fill it in.")
    if getattr(cell, "ndim", None) == 0:  # a NumPy scalar, in a row given from Python
        return string_of(cell.item(), what)  # type: ignore[attr-defined]
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    is_infinite = isinstance(cell, float) and math.isinf(cell)
    if is_infinite or not isinstance(cell, str | Number | date | time | timedelta):
        cause = f"the {what} is {repr(cell)[:40]}, not a string or a finite number"
        raise TreewiseError(cause, "Correct it.")
    string = str(cell)
    if len(string) > MAX_CHARACTERS:
        cause = f"the {what} is too long; the limit is {MAX_CHARACTERS:,} characters"
        raise TreewiseError(cause, "Split or shorten it.")
    if _SURROGATE.search(string):
        raise TreewiseError(f"the {what} holds half of a Unicode character", "Correct it.")
    return string


def name_of(cell: object, what: str) -> str:
    """A label, type or id: 1, 1.0 and "1" are the same, and so are True, "TRUE" and "true"."""
    name = normalized(string_of(cell, what)).strip()
    if number := _WHOLE_NUMBER.fullmatch(name):
        return folded(number[1])
    return name.lower() if name.lower() in ("true", "false") else name


def offset_of(cell: object, what: str) -> int:
    name = name_of(cell, what)
    with suppress(ValueError):
        if float(name).is_integer() and float(name) >= 0:
            return int(float(name))
    raise TreewiseError(f"{what} is {name[:40]!r}", "Give a character offset, counted from 0.")


def folded(name: object) -> str:
    """A name without the differences that people take for none, such as letter case."""
    return unicodedata.normalize("NFKC", str(name)).strip().casefold()

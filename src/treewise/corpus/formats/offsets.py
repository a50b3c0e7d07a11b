"""The ways in which programs count the offsets of a span, and telling which one was used."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Literal

from treewise.corpus.records import Span

CountingName = Literal["characters", "utf-16", "bytes", "lf", "inclusive", "from-1", "words"]
_NOWHERE = (0, 0)
_SHIFTS = (0, -1, 1, -2, 2, -3, 3)


@dataclass(frozen=True)
class Counting:
    described: str  # completes "the offsets ..."
    to_characters: Callable[[str, Span], Span]


def _by_widths(widths: Callable[[str], Iterator[int]]) -> Callable[[str, Span], Span]:
    def to_characters(text: str, span: Span) -> Span:
        places = list(accumulate(widths(text), initial=0))
        start, end = (bisect_left(places, offset) for offset in span)
        return (start, end) if set(span) <= set(places) else _NOWHERE

    return to_characters


def _in_units(encoding: str, size: int) -> Callable[[str, Span], Span]:
    return _by_widths(lambda text: (len(c.encode(encoding)) // size for c in text))


def _of_words(text: str, span: Span) -> Span:
    words = [word.span() for word in re.finditer(r"\S+", text)]
    return (
        (words[span[0]][0], words[span[1] - 1][1]) if span[0] < span[1] <= len(words) else _NOWHERE
    )


COUNTINGS: dict[str, Counting] = {
    "characters": Counting("count characters", lambda _, span: span),
    "utf-16": Counting("count an emoji as two, as a browser does", _in_units("utf-16-le", 2)),
    "lf": Counting(
        "count CRLF as one character",
        _by_widths(lambda text: (text[max(n - 1, 0) : n + 1] != "\r\n" for n in range(len(text)))),
    ),
    "inclusive": Counting("include their end", lambda _, span: (span[0], span[1] + 1)),
    "from-1": Counting("count from 1", lambda _, span: (span[0] - 1, span[1])),
    "bytes": Counting("count bytes", _in_units("utf-8", 1)),
    "words": Counting("count words", _of_words),
}


def covered(text: str, pieces: Sequence[Span]) -> str:
    """Empty unless all the pieces lie within the text."""
    if not all(0 <= start < end <= len(text) for start, end in pieces):
        return ""
    return "".join(text[start:end] for start, end in pieces)


def squeezed(text: str) -> str:
    return "".join(text.split())


def aligned(
    text: str,
    pieces: Sequence[Span],
    is_meant: Callable[[str], bool],
    shifts: Sequence[int] = _SHIFTS,
) -> list[Span] | None:
    """Where a span's pieces cover what is meant: as given, a little aside, or counted otherwise."""
    shifted = ([(start + shift, end + shift) for start, end in pieces] for shift in shifts)
    recounted = ([way.to_characters(text, piece) for piece in pieces] for way in COUNTINGS.values())
    placements = chain(shifted, recounted)
    return next((moved for moved in placements if is_meant(covered(text, moved))), None)


def trimmed(text: str, pieces: Sequence[Span]) -> Span:
    """From the first piece to the last, without the spaces at both ends."""
    start, end = min(start for start, _ in pieces), max(end for _, end in pieces)
    covered = text[start:end]
    return end - len(covered.lstrip()), start + len(covered.rstrip())


def cuts_a_word(text: str, span: Span) -> bool:
    """Only in scripts with capitals, as Chinese and its like show no word boundaries."""
    around = (text[edge - 1 : edge + 1] for edge in span if 0 < edge < len(text))
    return any(all(c.isdigit() or c.lower() != c.upper() for c in pair) for pair in around)

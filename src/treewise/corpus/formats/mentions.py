"""What the XML formats share: a mention's offsets, checked against the text that it quotes."""

from collections.abc import Sequence

from treewise.corpus.formats.markup import Element
from treewise.corpus.formats.request import Count
from treewise.corpus.records import Span

_SHIFTS = (0, 1, -1, 2, -2, 3, -3)


def mention_span(
    text: str, pieces: Sequence[Span], quoted: str, element: Element, key: str, count: Count
) -> Span:
    """From the first of its pieces to the last. Offsets that have drifted a little are mended."""
    for shift in _SHIFTS:
        moved = [(start + shift, end + shift) for start, end in pieces]
        found = "".join(text[start:end] for start, end in moved)
        is_inside = all(0 <= start < end <= len(text) for start, end in moved)
        if is_inside and "".join(found.split()) == "".join(quoted.split()):
            break
    else:
        found = " ".join(text[start:end] for start, end in pieces)
        raise element.error(
            f"the offsets of {quoted[:60]!r} give {found[:60]!r}, "
            f"in a text of {len(text):,} characters",
            "Correct them. They count characters from 0; `to` is the one after the last, and "
            "`charOffset` ends at the last.",
        )
    start, end = min(start for start, _ in moved), max(end for _, end in moved)
    covered = text[start:end]
    start, end = end - len(covered.lstrip()), start + len(covered.rstrip())
    if shift:
        count("offsets moved to the quoted text", key)
    if len(pieces) > 1:
        count("discontinuous mentions, taken from their first character to their last", key)
    if any(_is_inside_word(text, edge) for edge in (start, end)):
        count("mentions that begin or end inside a word, which is cut there", key)
    return start, end


def _is_inside_word(text: str, edge: int) -> bool:
    """Chinese and its like show no word boundaries."""
    around = text[edge - 1 : edge + 1] if edge else ""
    return len(around) == 2 and all(c.isdigit() or c.lower() != c.upper() for c in around)

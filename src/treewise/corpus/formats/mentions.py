"""What the XML formats share: a mention's offsets, checked against the text that it quotes."""

from collections.abc import Sequence

from treewise.corpus.formats.markup import Element
from treewise.corpus.formats.offsets import cuts_a_word, placements, trimmed
from treewise.corpus.formats.request import Count
from treewise.corpus.records import Span


def mention_span(
    text: str, pieces: Sequence[Span], quoted: str, element: Element, key: str, count: Count
) -> Span:
    """From its first piece to its last. Offsets that drift or count otherwise are mended."""
    for moved in placements(text, pieces):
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
    span = trimmed(text, moved)
    if moved != list(pieces):
        count("offsets moved to the quoted text", key)
    if len(pieces) > 1:
        count("discontinuous mentions, taken from their first character to their last", key)
    if cuts_a_word(text, span):
        count("mentions that begin or end inside a word, which is cut there", key)
    return span

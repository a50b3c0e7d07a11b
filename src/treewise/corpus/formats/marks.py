"""Spans that are marked in their text, as in `<e1>Ada</e1> founded <e2>Acme</e2>`."""

import re

from treewise.common.errors import TreewiseError
from treewise.corpus.records import Span

PLACEHOLDER = "$T$"  # stands for a span whose words are given apart
_MARK = re.compile(r"(?i)<\s*(/?)\s*(e[12])\s*>")
_SQUARE_MARK = re.compile(r"(?i)\[(/?e[12])\]")
_ANGLES, _SQUARES = re.compile(r"<<([^<>]+)>>"), re.compile(r"\[\[(.{1,500}?)\]\](?!\])")
# In "the <e1> cat </e1> sat", the spaces inside the marks are not the text's own.
_PADDING = re.compile(r"(?<!\S)((?:<e[12]>)+) +| +((?:</e[12]>)+)(?!\S)")


def has_marks(text: str) -> bool:
    return bool(_MARK.search(text))


def with_usual_marks(text: str, spans: int) -> str:
    """With marks for `[E1] [/E1]`, or for `<< >>` and `[[ ]]`, which prose may have too."""
    if _SQUARE_MARK.search(text):
        return _SQUARE_MARK.sub(r"<\1>", text)
    last = f"e{spans}"
    return _SQUARES.sub(rf"<{last}>\1</{last}>", _ANGLES.sub(r"<e1>\1</e1>", text))


def unmarked(marked: str) -> tuple[str, dict[str, Span]]:
    """The text without its marks, and by name the spans."""
    marked = _MARK.sub(lambda mark: f"<{mark[1]}{mark[2].lower()}>", marked)
    pieces = re.split("(</?e[12]>)", _PADDING.sub(r"\1\2", marked))
    offsets, length = {}, 0
    for before, mark in zip(pieces[::2], pieces[1::2], strict=False):
        if mark in offsets:
            raise TreewiseError(f"the text has {mark} twice", "Give each span a row of its own.")
        offsets[mark] = length = length + len(before)
    spans = {}
    for name in ("e1", "e2"):
        start, end = offsets.get(f"<{name}>"), offsets.get(f"</{name}>")
        if start is not None and end is not None and start <= end:
            spans[name] = start, end
        elif (start, end) != (None, None):
            raise TreewiseError(f"<{name}> and </{name}> do not pair up", "Correct the marks.")
    return "".join(pieces[::2]), spans

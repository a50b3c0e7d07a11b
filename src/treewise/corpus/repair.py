"""Texts that were damaged on their way to a file, and the spans in them."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import ftfy

from treewise.common.errors import TreewiseError
from treewise.corpus.records import Example, Span, Text

# Curly quotes and wide punctuation are no damage.
_FTFY = ftfy.TextFixerConfig(
    unescape_html=True, uncurl_quotes=False, fix_character_width=False, explain=False
)
_BREAK_TAGS = re.compile(r"(?i)(</?(br|p)(\s+[\w-]+=[^<>]*|\s*/?)>)+")
REPAIRED = "repaired texts with broken characters, HTML escapes or line-break tags"


def normalized(text: str) -> str:
    """One spelling of accents, of line ends and of the space."""
    return re.sub("\r\n?", "\n", unicodedata.normalize("NFC", text)).replace("\xa0", " ")


@lru_cache(8)
def repaired(text: str) -> str:
    return normalized(_BREAK_TAGS.sub("\n", ftfy.fix_text(text, _FTFY)))


def is_damaged(example: Example) -> bool:
    """A text that comes with its words stays as it is, since its trees count them."""
    texts = (text.raw for text in example.texts if text.tokens is None)
    return any(repaired(text) != normalized(text) for text in texts)


def cleaned(example: Example) -> Example:
    """With its texts repaired and trimmed, and each span on the same words as before."""
    texts = tuple(Text(repaired(text.raw).strip()) for text in example.texts)
    if not all(text.raw for text in texts):
        raise TreewiseError("the text has only markup or control characters", "Fill it in.")
    follow = _follower(example.texts[0].raw)
    instances = tuple(replace(i, spans=tuple(map(follow, i.spans))) for i in example.instances)
    predicates = tuple(map(follow, example.predicates))
    return replace(example, texts=texts, instances=instances, predicates=predicates)


def _follower(stored: str) -> Callable[[Span], Span]:
    whole = repaired(stored)
    margin = len(whole) - len(whole.lstrip())

    def moved(offset: int) -> int:
        if whole == stored:
            return offset
        if whole.startswith(before := repaired(stored[:offset])):
            return len(before)
        # ftfy may need more than these first characters to see that they are broken.
        if whole.endswith(after := repaired(stored[offset:])):
            return len(whole) - len(after)
        cause = f"the offset {offset} lies inside an escape, a tag or a broken character"
        raise TreewiseError(cause, "Correct it.")

    def follow(span: Span) -> Span:
        start, end = map(moved, span)
        if not (inside := whole[start:end]).strip():
            raise TreewiseError(f"the span from {span[0]} to {span[1]} is empty", "Correct it.")
        return end - len(inside.lstrip()) - margin, start + len(inside.rstrip()) - margin

    return follow

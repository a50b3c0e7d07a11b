"""The blocks that views are made of. Nothing here names a dependency label."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from treewise.corpus.records import ROOT
from treewise.kernel.readings import Array, Reading

# A bag of features, a sum of word vectors, or measurements.
Block = list[str] | Array | tuple[float, ...]

# By how their tags begin in the Universal, Penn, Chinese, German and Dutch sets. In any other set
# these classes may stay empty, and the features of whole tags remain.
_WORD_CLASSES = {
    "noun": re.compile(r"N(?!UM)|PROPN"),
    "verb": re.compile(r"V(?!A$|Z|G|NW)|WW"),
    "adjective": re.compile(r"JJ|ADJ|VA$"),
    "adverb": re.compile(r"RB|ADV|AD$|BW"),
}
WORD_CLASSES = tuple(_WORD_CLASSES)


@cache
def word_class(tag: str) -> str:
    return next((name for name, pattern in _WORD_CLASSES.items() if pattern.match(tag)), "")


def grams(items: Sequence[str], longest: int) -> list[str]:
    sizes = range(1, longest + 1)
    return [" ".join(items[i : i + n]) for n in sizes for i in range(len(items) - n + 1)]


def letters(words: Iterable[str]) -> list[str]:
    """Runs of letters. In a script that has words of one or two signs, each sign counts too."""
    return [run for word in words for run in _runs(word)]


@lru_cache(50_000)
def _runs(word: str) -> list[str]:
    padded = f" {word} "
    sizes = (3, 4) if word < "\u2e80" else (1, 2)  # where the Chinese characters begin
    return [padded[i : i + n] for n in sizes for i in range(len(padded) - n + 1)]


def marked(mark: object, features: Iterable[str]) -> list[str]:
    return [f"{mark} {feature}" for feature in features]


def at(items: Sequence[str], position: int) -> str:
    """Empty beyond the text's ends, and at ROOT."""
    return items[position] if 0 <= position < len(items) else ""


def size(count: int) -> int:
    """Exact up to 4, then by doubling."""
    return count if count < 5 else count.bit_length() + 2


def shapes(text: Reading, positions: Iterable[int]) -> list[str]:
    """The nearest thing to tags without a tagger: capitals, digits, short words and endings."""
    return [_shape(text.written[word]) for word in positions]


def _shape(word: str) -> str:
    if word[:1].isupper():
        return "A"
    if word[:1].isdigit():
        return "0"
    return word if len(word) < 4 else word[-2:]


def arc(text: Reading, word: int) -> str:
    """The label of a word's arc, and the side that its head is on."""
    if word == ROOT or text.heads[word] == ROOT:
        return "root"
    return text.labels[word] + ("<" if text.heads[word] < word else ">")


def arc_shapes(text: Reading) -> list[str]:
    """Each word's arc with its word, and with the arc above."""
    arcs = [*(arc(text, word) for word in range(len(text.words))), ""]
    return [
        feature
        for own, word, head in zip(arcs, text.words, text.heads, strict=False)
        for feature in (f"{own} {word}", f"{own} {arcs[head]}", f"{own} {arcs[head]} {word}")
    ]

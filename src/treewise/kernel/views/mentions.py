"""The views of one span in its text."""

import numpy as np

from treewise.corpus.records import ROOT, Span
from treewise.kernel.readings import Array, Reading
from treewise.kernel.views.blocks import (
    Block,
    arc,
    at,
    letters,
    marked,
    size,
    word_class,
)

REACH = 30  # words read on each side: a long text can have very many spans
_TREE_REACH = 6
_FADE = 0.75  # what a word counts, against one that is a step nearer


def core(text: Reading, span: Span) -> list[Block]:
    return [text.content[range(*span)[:3]].sum(axis=0)]


def words(text: Reading, span: Span) -> list[Block]:
    left, right = around(text, span, 4)
    return [
        marked("<", (text.words[i] for i in left)) + marked(">", (text.words[i] for i in right)),
        letters(text.words[i] for i in _clause(text, span)),
        _nearby(text, span),
        np.add(*(_weighed_by_stops(text, side) for side in around(text, span, REACH))),
        text.sum(left[:1]),
    ]


def vectors(text: Reading, span: Span) -> list[Block]:
    first, end = span
    left, right = around(text, span, REACH)
    return [
        text.sum(range(first, end)),
        text.vectors[end - 1],
        text.sum(range(first, end)[:3]),
        faded(text.content, range(first, end), 0.6),
        faded(text.vectors, left),
        _nearby(text, span),
        text.sum(_clause(text, span)),
        text.content[[*left, *range(first, end), *right]].sum(axis=0),
        edges(text, span) + letters(text.words[first:end][-2:]),
    ]


def tags(text: Reading, span: Span) -> list[Block]:
    def of_class(name: str, positions: range) -> list[int]:
        return [word for word in positions if word_class(text.tags[word]) == name]

    blocks: list[Block] = [tag_edges(text, span), text.sum(of_class("noun", range(*span))[:2])]
    for name in "adjective", "adverb":
        near = [word for side in around(text, span, REACH) for word in of_class(name, side)]
        steps = [max(span[0] - word, word + 1 - span[1]) for word in near]
        blocks.append(_FADE ** np.array(steps, np.float32) @ text.vectors[near])
    return blocks


def tree(text: Reading, span: Span) -> list[Block]:
    head = text.head_of(span)
    steps = _steps_from(text, head)
    outside = [word for word in steps if not span[0] <= word < span[1]]
    nearness = np.array([0.5 ** steps[word] for word in outside], np.float32)
    return [text.vectors[head], nearness @ text.vectors[outside], family(text, head)]


def around(text: Reading, span: Span, reach: int) -> tuple[range, range]:
    """The positions to the left and to the right, nearest first."""
    first, end = span
    left = range(first - 1, max(first - reach, 0) - 1, -1)
    return left, range(end, min(end + reach, len(text.words)))


def faded(vectors: Array, positions: range, fade: float = _FADE) -> Array:
    """A sum in which the first position counts most."""
    return fade ** np.arange(len(positions), dtype=np.float32) @ vectors[list(positions)]


def edges(text: Reading, span: Span) -> list[str]:
    first, end = span
    places = (first - 2, first - 1, first, end - 1, end, end + 1)
    return [
        *(f"{number} {at(text.words, place)}" for number, place in enumerate(places)),
        f"size {size(end - first)}",
        f"capitals {text.written[first][:1].isupper()} {text.written[end - 1][:1].isupper()}",
        f"ending {text.words[end - 1][-2:]}",
    ]


def tag_edges(text: Reading, span: Span) -> list[str]:
    first, end = span
    found = [at(text.tags, i) for i in (first - 2, first - 1, first, end - 1, end, end + 1)]
    return [f"{i} {' '.join(found[i : i + n])}" for n in (1, 2) for i in range(len(found) - n + 1)]


def family(text: Reading, word: int) -> list[str]:
    """A word's arc, and the arcs and words of its head, children and siblings."""
    head, own = text.heads[word], arc(text, word)
    features = [own, f"{own} under {arc(text, head)}", f"{own} of {at(text.words, head)}"]
    siblings = [] if head == ROOT else [other for other in text.dependents[head] if other != word]
    for kind, relatives in (("child", text.dependents[word]), ("sibling", siblings)):
        for other in relatives:
            link = f"{kind} {arc(text, other)}"
            features += [link, f"{link} {text.words[other]}"]
    return features


def _nearby(text: Reading, span: Span) -> Array:
    left, right = around(text, span, REACH)
    return faded(text.content, left, 0.6) + faded(text.content, right, 0.6)


def _weighed_by_stops(text: Reading, side: range) -> Array:
    """Fading slowly from word to word, and quickly at punctuation."""
    fades = [0.85 if text.words[word].isalnum() else 0.3 for word in side]
    return np.cumprod(fades, dtype=np.float32) @ text.content[list(side)]


def _clause(text: Reading, span: Span) -> list[int]:
    """The words around a span, up to the nearest punctuation."""
    found = []
    for side in around(text, span, REACH):
        for word in side:
            if not any(map(str.isalnum, text.words[word])):
                break
            found.append(word)
    return found


def _steps_from(text: Reading, start: int) -> dict[int, int]:
    steps, pending = {start: 0}, [start]
    for word in pending:
        for other in text.heads[word], *text.dependents[word]:
            if other != ROOT and other not in steps and steps[word] < _TREE_REACH:
                steps[other] = steps[word] + 1
                pending.append(other)
    return steps

"""Operations on dependency forests, given as each word's head."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from treewise.corpus.records import ROOT, Span, Text


def dependents_of(heads: Sequence[int]) -> list[list[int]]:
    """Each word's dependents, left to right, and at index ROOT the roots."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads):
        dependents[head].append(word)
    return dependents


def random_heads(length: int, rng: random.Random) -> tuple[int, ...]:
    """One of the n^(n-1) single-root trees, all equally likely (Aldous, 1990)."""
    # Of a generator's methods, only random() is promised to be the same in every Python version.
    order = sorted(range(length), key=lambda _: rng.random())
    heads = [ROOT] * length
    for step in range(1, length):
        heads[order[step]] = order[min(int(rng.random() * length), step - 1)]
    return tuple(heads)


def split_heads(sentences: Sequence[Span], choose: Callable[[int, int], int]) -> list[int]:
    """`choose` picks a span's head, on which the heads of the spans to its two sides depend."""
    heads = [ROOT] * sentences[-1][1]
    pending = [(start, end, ROOT) for start, end in sentences]
    for start, end, above in pending:
        if start < end:
            word = choose(start, end)
            heads[word] = above
            pending += (start, word, word), (word + 1, end, word)
    return heads


def shortest_path(heads: Sequence[int], first: Span, second: Span) -> list[int] | None:
    """The arcs from one span of words to another, in order, each named by its dependent.

    Empty if the spans overlap; None if they lie in different trees of the forest.
    """
    dependents = dependents_of(heads)
    # The search starts at `second`, so that its trail reads from `first`.
    queue = list(range(*second))
    came_from = dict.fromkeys(queue, ROOT)
    for word in queue:
        if first[0] <= word < first[1]:
            arcs = []
            while (following := came_from[word]) != ROOT:
                arcs.append(word if heads[word] == following else following)
                word = following
            return arcs
        for neighbour in (heads[word], *dependents[word]):
            if neighbour != ROOT and neighbour not in came_from:
                came_from[neighbour] = word
                queue.append(neighbour)
    return None


def without_placeholders(texts: Sequence[Text], note: Callable[[str], None]) -> Sequence[Text]:
    """A tokeniser fills in heads all the same: none, or the neighbour's, under one label."""
    telling = [text for text in texts if text.heads and len(text.heads) > 2]
    labels = {label.lower() for text in telling for label in text.deprels or ()} - {"root"}
    steps = {
        head - word
        for text in telling
        for word, head in enumerate(text.heads or ())
        if head != ROOT
    }
    if not telling or len(labels) > 1 or steps not in (set(), {-1}, {1}):
        return texts
    note("the heads are placeholders and no trees, so the texts will be parsed")
    return [replace(text, heads=None, deprels=None) for text in texts]

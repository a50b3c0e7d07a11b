"""Lays a tree out over its words: which words share a row, and how high each link stands."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from rich.cells import cell_len

from treewise.corpus.records import ROOT, Span, Text, Tree
from treewise.corpus.trees import DOCUMENT, project

MOST_WORDS = 2000  # under one tree; browsers allow a grid only so many columns
# In pixels, and generous, as the font is the browser's.
_LETTER, _LABEL_LETTER, _PADDING, NARROWEST = 10, 7, 16, 48


@dataclass(frozen=True)
class Link:
    """An arc between two words, or a phrase over them and those between."""

    first: int
    last: int
    label: str
    points: str = ""  # an arc's dependent is on the "left" or the "right"; a phrase has none
    saliency: float | None = None
    level: int = 1


@dataclass(frozen=True)
class Word:
    text: str
    marked: bool


@dataclass(frozen=True)
class Row:
    words: list[Word]
    links: list[Link]  # positions count within the row

    @property
    def room(self) -> list[int]:
        """The least width of each word at which the labels above it fit their links."""
        room = [NARROWEST] * len(self.words)
        for link in self.links:
            words = link.last - link.first + (not link.points)
            share = (_LABEL_LETTER * cell_len(link.label) + _PADDING) // max(words, 1)
            if share > NARROWEST:
                for word in range(link.first, link.last + 1):
                    room[word] = max(room[word], share)
        return room

    @property
    def width(self) -> int:
        """About, in pixels. Print shrinks a tree by it."""
        written = (_LETTER * cell_len(word.text) + _PADDING for word in self.words)
        return sum(map(max, written, self.room))


def words_of(text: Text, marked: Collection[Span]) -> list[Word]:
    return [
        Word(text.raw[start:end], any(low < end and start < high for low, high in marked))
        for start, end in text.tokens or ()
    ]


def parse_of(text: Text, structure: str) -> list[Link]:
    """The tree that a model of "dependencies" or of "constituents" is given."""
    if structure == "dependencies":
        return _parsed_arcs(text)
    return _phrases(text.tree or project(text.heads or (), text.pos, text.deprels))


def arc(head: int, dependent: int, label: str, saliency: float | None) -> Link:
    points = "left" if dependent < head else "right"
    return Link(min(head, dependent), max(head, dependent), label, points, saliency)


def _parsed_arcs(text: Text) -> list[Link]:
    return [
        arc(head, word, text.deprels[word] if text.deprels else "", None)
        for word, head in enumerate(text.heads or ())
        if head != ROOT
    ]


def _phrases(tree: Tree) -> list[Link]:
    """Inner nodes, lowest first, without the one that merely joins a text's sentences."""
    inner = sorted(set(tree.parents) - {ROOT}, reverse=True)
    nodes = ((tree.spans[node], tree.labels[node]) for node in inner)
    return [Link(start, end - 1, label) for (start, end), label in nodes if label != DOCUMENT]


def rows(words: Sequence[Word], links: Sequence[Link], starts: Sequence[int]) -> Iterator[Row]:
    """A row for each sentence, except that sentences which a link joins stay together."""
    opened = [0] * (len(words) + 1)
    for link in links:
        opened[link.first + 1] += 1
        opened[link.last + 1] -= 1
    crossing = list(accumulate(opened))
    cuts = sorted({0, len(words), *(start for start in starts if not crossing[start])})
    beginning: list[list[Link]] = [[] for _ in words]
    for link in links:
        beginning[link.first].append(link)
    for start, end in pairwise(cuts):
        own = [
            replace(link, first=link.first - start, last=link.last - start)
            for word in range(start, end)
            for link in beginning[word]
        ]
        fits = end - start <= MOST_WORDS
        yield Row(list(words[start:end]), _stacked(own, end - start) if fits else [])


def _stacked(links: Sequence[Link], length: int) -> list[Link]:
    """Each link just above the shorter ones that it overlaps. Arcs may meet at a word."""
    heights, stacked = [0] * length, []
    for link in sorted(links, key=lambda link: link.last - link.first):
        over = slice(link.first, link.last + (not link.points))
        level = max(heights[over]) + 1
        heights[over] = [level] * len(heights[over])
        stacked.append(replace(link, level=level))
    return stacked

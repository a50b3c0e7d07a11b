"""What a view may see of a text. A view without a parser is handed nothing that a parser made."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from treewise.common.errors import TreewiseError
from treewise.corpus.dependencies import dependents_of
from treewise.corpus.locality import Locality, arc_weights
from treewise.corpus.records import ROOT, Example, Span, Text, naming

Array = NDArray[Any]
# A text's vectors [tokens, width]. It is called once for each view, so it should only look them up.
Vectors = Callable[[Text], Array]
Source = Literal["tokens", "chain", "tags", "parse", "made-up"]

_LOCALITY_WORDS = 3000  # enough to learn how long arcs are


@dataclass(frozen=True)
class Reading:
    """A text's words and vectors, with either its tags or a tree, or with neither."""

    written: list[str]
    vectors: Array
    tags: Sequence[str] = ()
    heads: Sequence[int] = ()
    labels: Sequence[str] = ()

    @cached_property
    def words(self) -> list[str]:
        return [word.lower() for word in self.written]

    @cached_property
    def content(self) -> Array:
        """The vectors weighted by their words' lengths: in most languages, short words say less."""
        lengths = np.array([min(len(word.encode()), 8) for word in self.words], np.float32)
        return lengths[:, None] * self.vectors

    @cached_property
    def dependents(self) -> list[list[int]]:
        return dependents_of(self.heads)

    @cached_property
    def depths(self) -> list[int]:
        depths, pending = [0] * len(self.heads), list(self.dependents[ROOT])
        for word in pending:
            for dependent in self.dependents[word]:
                depths[dependent] = depths[word] + 1
                pending.append(dependent)
        return depths

    def sum(self, positions: Iterable[int]) -> Array:
        return self.vectors[list(positions)].sum(axis=0)

    def head_of(self, span: Span) -> int:
        """The span's highest word."""
        return min(range(*span), key=self.depths.__getitem__)

    def path(self, start: int, end: int) -> tuple[list[int], int, list[int]]:
        """The words on the way up, the highest word (ROOT between sentences), and those down."""
        up, down = [], []
        while start != end:
            if end == ROOT or (start != ROOT and self.depths[start] >= self.depths[end]):
                up.append(start)
                start = self.heads[start]
            else:
                down.append(end)
                end = self.heads[end]
        return up, start, down[::-1]


def readings(
    examples: Sequence[Example], vectors: Vectors, source: Source
) -> Iterator[tuple[Reading | Span, ...]]:
    """For each decision, its texts and then its spans, which count words."""
    locality = _locality(examples) if source == "made-up" else Locality()
    for example in examples:
        if not example.instances:
            continue
        with naming(example):
            texts = [_reading(text, vectors, source, locality) for text in example.texts]
        for instance in example.instances:
            yield *texts, *(word_span(example.texts[0], span) for span in instance.spans)


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def word_span(text: Text, characters: Span) -> Span:
    """The words that the characters touch. Blank characters get the next word, or the last."""
    tokens = text.tokens or ()
    first = bisect_right(tokens, characters[0], key=lambda token: token[1])
    first = max(min(first, len(tokens) - 1), 0)
    return first, max(bisect_left(tokens, characters[1], key=lambda token: token[0]), first + 1)


def _reading(text: Text, vectors: Vectors, source: Source, locality: Locality) -> Reading:
    if text.tokens is None:
        raise TreewiseError("the text has not been split into words", "Tokenise or parse it.")
    # A lone surrogate cannot be hashed.
    words = [word.encode(errors="replace").decode() for word in text.words]
    found = np.asarray(vectors(text), np.float32)
    if found.ndim != 2 or len(found) != len(words):
        raise ValueError(f"{len(words)} words were given vectors of the shape {found.shape}")
    if not words:
        return Reading([""], np.zeros((1, found.shape[1]), np.float32), [""], [ROOT], [""])
    found, unlabelled = unit(found), [""] * len(words)
    if source == "tokens":
        return Reading(words, found)
    if source == "chain":  # over the whole text, since it is the parser that finds sentences
        return Reading(words, found, heads=[*range(1, len(words)), ROOT], labels=unlabelled)
    if source == "tags":
        return Reading(words, found, tags=text.pos or unlabelled)
    if text.heads is None:
        raise TreewiseError("the text has no dependency tree", "Parse it.")
    if source == "parse":
        return Reading(words, found, heads=text.heads, labels=text.deprels or unlabelled)
    # The parser's labels would tell of the real tree.
    heads = locality.heads(text, Random(" ".join(words)))
    return Reading(words, found, heads=heads, labels=unlabelled)


def _locality(examples: Sequence[Example]) -> Locality:
    texts = [text for example in examples for text in example.texts]
    words = sum(len(text.tokens or ()) for text in texts)
    return Locality(arc_weights(texts[:: 1 + words // _LOCALITY_WORDS]))

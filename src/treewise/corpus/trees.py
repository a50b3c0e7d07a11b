"""Operations on constituency trees. Each lists the spans it wants, and `nest` makes the tree."""

import random
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Literal

from treewise.common.errors import TreewiseError
from treewise.corpus.dependencies import dependents_of
from treewise.corpus.records import ROOT, Span, Text, Tree, check_heads

DOCUMENT = "DOC"
UNKNOWN = "X"

# Universal, Penn and Chinese Treebank tags, by how they begin; a space marks a whole tag.
_PHRASE_BY_TAG = (
    ("VP", ("V", "AUX", "MD")),
    ("NP", ("NN", "NR", "NT", "NOUN", "PROPN", "PRON", "PRP", "PN", "WP", "DT", "DET")),
    ("ADJP", ("JJ", "ADJ")),
    ("PP", ("IN", "TO", "ADP", "LC", "P ")),
    ("ADVP", ("RB", "WRB", "AD")),
    ("QP", ("CD", "OD", "NUM")),
)
_PHRASE_BY_LEFT_DEPENDENT = (
    ("SBAR", {"mark"}),
    ("S", {"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"}),
    ("PP", {"case"}),
)


def _preorder(span: Span) -> tuple[int, int]:
    return span[0], -span[1]


def nest(nodes: Iterable[tuple[Span, str]]) -> Tree:
    """The tree of labelled spans that do not cross. Of equal spans, the first is the highest."""
    spans, labels = zip(*sorted(nodes, key=lambda node: _preorder(node[0])), strict=True)
    parents: list[int] = []
    for node, (start, _) in enumerate(spans):
        parent = node - 1
        while parent != ROOT and spans[parent][1] <= start:
            parent = parents[parent]
        parents.append(parent)
    return Tree(spans, labels, tuple(parents))


def binarize(tree: Tree, direction: Literal["left", "right"]) -> Tree:
    """A strictly binary tree: `left` makes ((a b) c) of (a b c), and `right` makes (a (b c)).

    A unary chain becomes one node with its top label. New nodes are labelled `@LABEL`.
    """
    labels: dict[Span, str] = {}
    for span, label in zip(tree.spans, tree.labels, strict=True):
        labels.setdefault(span, label)
    for (start, end), parent in zip(tree.spans[1:], tree.parents[1:], strict=True):
        outer = tree.spans[parent]
        if outer[0] < start and end < outer[1]:
            new = (outer[0], end) if direction == "left" else (start, outer[1])
            labels[new] = f"@{labels[outer]}"
    return nest(labels.items())


def join_trees(trees: Sequence[Tree]) -> Tree:
    """Sentence trees, each over its own words from 0, under one root. One tree stays as it is."""
    if len(trees) == 1:
        return trees[0]
    *offsets, length = accumulate((tree.spans[0][1] for tree in trees), initial=0)
    nodes = [((0, length), DOCUMENT)]
    for offset, tree in zip(offsets, trees, strict=True):
        spans = ((offset + start, offset + end) for start, end in tree.spans)
        nodes += zip(spans, tree.labels, strict=True)
    return nest(nodes)


def split_leaves(tree: Tree, pieces: Sequence[int]) -> Tree:
    """The tree over units, word `i` being `pieces[i]` of them. Pieces share their word's tag."""
    if len(pieces) != tree.spans[0][1] or min(pieces) < 1:
        raise ValueError("every word of the tree needs at least one piece")
    offsets = list(accumulate(pieces, initial=0))
    inner = set(tree.parents)
    nodes = []
    for node, (first, last) in enumerate(tree.spans):
        start, end, label = offsets[first], offsets[last], tree.labels[node]
        nodes.append(((start, end), label))
        if node not in inner and end - start > 1:
            nodes += (((unit, unit + 1), label) for unit in range(start, end))
    return nest(nodes)


def tile(tree: Tree, span: Span) -> list[int]:
    """The largest nodes that tile a span, left to right: one node if it is a constituent."""
    position, end = span
    nodes = []
    while position < end:
        nodes.append(bisect_left(tree.spans, _preorder((position, end)), key=_preorder))
        position = tree.spans[nodes[-1]][1]
    return nodes


def gaps(tree: Tree) -> dict[int, int]:
    """A binary tree's inner nodes, each by the position at which its children meet."""
    return {
        tree.spans[node + 1][1]: node
        for node, (start, end) in enumerate(tree.spans)
        if end - start > 1
    }


def sentences_of(text: Text) -> list[Span]:
    return list(pairwise((*(text.sentence_starts or (0,)), len(text.tokens or ()))))


def parse_of(text: Text) -> Tree:
    """The text's own constituents, or else those of its dependencies."""
    if text.tree is not None:
        return text.tree
    if text.heads is None:
        raise TreewiseError("the text has no tree", "Set a parser.")
    return project(text.heads, text.pos, text.deprels)


def project(heads: Sequence[int], pos: Sequence[str] | None, deprels: Sequence[str] | None) -> Tree:
    """Phrases from a dependency forest.

    A word's phrase is the unbroken run of its descendants around it, so a dependent that a
    crossing arc cuts off from its head joins the nearest phrase that encloses it.
    """
    check_heads(heads)
    length, dependents = len(heads), dependents_of(heads)
    tags = pos or [UNKNOWN] * length
    spans = _unbroken_yields(heads, dependents)
    nodes = [] if (0, length) in spans else [((0, length), DOCUMENT)]
    for word, (start, end) in enumerate(spans):
        if end - start > 1:
            before = [deprels[child] for child in dependents[word] if deprels and child < word]
            nodes.append(((start, end), _phrase_label(tags[word], before)))
        nodes.append(((word, word + 1), tags[word]))
    return nest(nodes)


def _phrase_label(tag: str, left_relations: Iterable[str]) -> str:
    relations = {relation.split(":")[0] for relation in left_relations}
    for label, signs in _PHRASE_BY_LEFT_DEPENDENT:
        if relations & signs:
            return label
    return next((label for label, tags in _PHRASE_BY_TAG if f"{tag} ".startswith(tags)), "XP")


def _unbroken_yields(heads: Sequence[int], dependents: Sequence[Sequence[int]]) -> list[Span]:
    length = len(heads)
    order, pending = [], list(dependents[ROOT])
    while pending:
        order.append(pending.pop())
        pending += dependents[order[-1]]
    rank = {word: position for position, word in enumerate(order)}
    size = [1] * (length + 1)
    for word in reversed(order):
        size[heads[word]] += size[word]

    def governs(word: int, other: int) -> bool:
        return 0 <= other < length and rank[word] < rank[other] < rank[word] + size[word]

    # Jumping over each descendant's own run keeps this linear.
    first, last = list(range(length)), list(range(length))
    for word in range(length):
        while governs(word, first[word] - 1):
            first[word] = first[first[word] - 1]
    for word in reversed(range(length)):
        while governs(word, last[word] + 1):
            last[word] = last[last[word] + 1]
    return [(first[word], last[word] + 1) for word in range(length)]


def random_tree(length: int, rng: random.Random) -> Tree:
    """A binary tree that splits each span at a random place, with one label throughout."""
    return _top_down(
        [(0, length)], lambda start, end: start + 1 + int(rng.random() * (end - start - 1))
    )


def split_sentences(text: Text, split: Callable[[int, int], int]) -> Tree:
    """Binary trees of the sentences under one root. `split` says where a span's children meet."""
    return _top_down(sentences_of(text), split)


def _top_down(tops: Sequence[Span], split: Callable[[int, int], int]) -> Tree:
    spans = list(tops)
    for start, end in spans:
        if end - start > 1:
            middle = split(start, end)
            spans += (start, middle), (middle, end)
    if len(tops) > 1:
        spans.append((0, tops[-1][1]))
    return nest((span, UNKNOWN) for span in spans)

"""Measures of an example's tree, by which a gain can be broken down."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from treewise.corpus.dependencies import shortest_path
from treewise.corpus.records import ROOT, Example, Span, Text, Tree
from treewise.corpus.trees import parse_of


def spans_of(spelled: str) -> list[Span]:
    """From a decision table's `spans`, such as "0:3 8:12"."""
    pairs = (span.split(":") for span in spelled.split())
    return [(int(start), int(end)) for start, end in pairs]


def length(example: Example) -> int:
    return sum(len(text.tokens or ()) for text in example.texts)


def longest_arc(example: Example) -> int | None:
    """In words. None without a parse."""
    arcs = (enumerate(text.heads or ()) for text in example.texts)
    return max((abs(w - head) for own in arcs for w, head in own if head != ROOT), default=None)


def depth(example: Example) -> int | None:
    """The most phrases above one word. None without a parse."""
    depths: list[int] = []
    for tree in filter(None, map(_tree, example.texts)):
        own: list[int] = []
        for parent in tree.parents:  # in preorder, so a parent comes first
            own.append(0 if parent == ROOT else own[parent] + 1)
        depths += own
    return max(depths, default=None)


def words_between(text: Text, spans: Sequence[Span]) -> int:
    first, second = sorted(_words(text, span) for span in spans)
    return max(second[0] - first[1], 0)


def shortcut(text: Text, spans: Sequence[Span], structure: str) -> int | None:
    """Two spans' distance in words less their distance in the tree. None if no path joins them."""
    first, second = sorted(_words(text, span) for span in spans)
    in_words = max(second[0] - first[1] + 1, 0)
    if structure == "dependencies":
        path = shortest_path(text.heads, first, second) if text.heads else None
        return None if path is None else in_words - len(path)
    if (tree := _tree(text)) is None:
        return None
    return in_words - len(_nodes_over(tree, first) ^ _nodes_over(tree, second))


def _tree(text: Text) -> Tree | None:
    return parse_of(text) if text.tree or text.heads else None


def _nodes_over(tree: Tree, words: Span) -> set[int]:
    """The lowest node that covers the words, and those above it."""
    return {n for n, (start, end) in enumerate(tree.spans) if start <= words[0] < words[1] <= end}


def _words(text: Text, span: Span) -> Span:
    """Those that the characters touch."""
    tokens = text.tokens or ()
    first = bisect_right(tokens, span[0], key=lambda token: token[1])
    return first, bisect_left(tokens, span[1], key=lambda token: token[0])

"""The tree sources: the parse itself, and the controls that stand in for it."""

from collections.abc import Sequence
from random import Random

from treewise.components import TreeSource
from treewise.corpus.dependencies import random_heads
from treewise.corpus.records import Text, Tree
from treewise.corpus.trees import project, random_tree
from treewise.errors import TreewiseError


class Parsed(TreeSource):
    """A parser's trees, or the corpus's own."""

    name = "parsed"
    title = "parsed trees"

    def heads(self, text: Text, rng: Random) -> Sequence[int]:
        return text.heads or ()

    def tree(self, text: Text, rng: Random) -> Tree:
        if text.tree is not None:
            return text.tree
        if text.heads is None:
            raise TreewiseError("the text has no tree", "Set a parser.")
        return project(text.heads, text.pos, text.deprels)


class RandomTrees(TreeSource):
    name = "random"
    title = "random trees"

    def heads(self, text: Text, rng: Random) -> Sequence[int]:
        return random_heads(len(text.tokens or ()), rng)

    def tree(self, text: Text, rng: Random) -> Tree:
        return random_tree(len(text.tokens or ()), rng)

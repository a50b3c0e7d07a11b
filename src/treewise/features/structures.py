"""A text's trees over its units: the parsed ones, or the random ones of the control."""

import random

from treewise.config.features import FeatureSettings
from treewise.corpus.dependencies import random_heads
from treewise.corpus.records import ROOT, Text, Tree
from treewise.corpus.trees import binarize, project, random_tree, split_leaves
from treewise.errors import TreewiseError
from treewise.features.units import Units


def arcs_of(units: Units, settings: FeatureSettings) -> list[tuple[int, int]]:
    """(head, dependent) for each arc. The pieces of a word share all its edges."""
    text, pieces = units.text, units.pieces()
    heads = random_heads(len(pieces), _seeded(text)) if settings.trees == "random" else text.heads
    return [
        (above, below)
        for word, head in enumerate(heads or ())
        if head != ROOT
        for above in pieces[head]
        for below in pieces[word]
    ]


def constituents_of(units: Units, settings: FeatureSettings) -> Tree:
    """The binary tree: the text's own, or else one projected from its dependencies."""
    text, pieces = units.text, units.pieces()
    if settings.trees == "random":
        tree = random_tree(len(pieces), _seeded(text))
    elif text.tree is not None:
        tree = text.tree
    elif text.heads is not None:
        tree = project(text.heads, text.pos, text.deprels)
    else:
        raise TreewiseError("the text has no tree", "Set a parser.")
    if len(units) > len(pieces):
        tree = split_leaves(tree, [len(word) for word in pieces])
    return binarize(tree, settings.binarize)


def _seeded(text: Text) -> random.Random:
    return random.Random(text.raw.encode(errors="replace"))

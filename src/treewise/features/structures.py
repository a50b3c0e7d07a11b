"""A text's trees over its units, from the run's tree source."""

import random

from treewise.components import TreeSource
from treewise.components.registry import find
from treewise.config.features import FeatureSettings
from treewise.corpus.records import ROOT, Text, Tree
from treewise.corpus.trees import binarize, split_leaves
from treewise.features.units import Units


def arcs_of(units: Units, settings: FeatureSettings) -> list[tuple[int, int]]:
    """(head, dependent) for each arc. The pieces of a word share all its edges."""
    pieces = units.pieces()
    return [
        (above, below)
        for word, head in enumerate(_source(settings).heads(units.text, _seeded(units.text)))
        if head != ROOT
        for above in pieces[head]
        for below in pieces[word]
    ]


def constituents_of(units: Units, settings: FeatureSettings) -> Tree:
    """A binary tree."""
    pieces, tree = units.pieces(), _source(settings).tree(units.text, _seeded(units.text))
    if len(units) > len(pieces):
        tree = split_leaves(tree, [len(word) for word in pieces])
    return binarize(tree, settings.binarize)


def _source(settings: FeatureSettings) -> TreeSource:
    return find(TreeSource, settings.trees)()


def _seeded(text: Text) -> random.Random:
    return random.Random(text.raw.encode(errors="replace"))

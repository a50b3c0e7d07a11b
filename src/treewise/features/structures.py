"""A text's trees over its units, from the run's tree source."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from treewise.common.tasks import TASKS
from treewise.config.features import FeatureSettings
from treewise.corpus.locality import Locality, arc_weights, split_counts
from treewise.corpus.records import ROOT, Example, Span, Text, Tree, naming
from treewise.corpus.trees import binarize, gaps, parse_of, split_leaves
from treewise.features.pruning import near_path
from treewise.features.units import Units


@dataclass(frozen=True)
class Constituents:
    nodes: Tree  # binary; it gives the nodes their spans and tags
    edges: list[tuple[int, int, int]]  # parent, left and right: who passes messages to whom
    depths: list[int]  # of each node, along `edges`


def fit_locality(examples: Sequence[Example], settings: FeatureSettings) -> Locality:
    """Of the training set's parses, as far as these settings draw from it."""
    if not (settings.source.uses_locality or settings.corruption):
        return Locality()
    parses: list[tuple[Text, Tree]] = []
    for example in examples if settings.forest else ():
        with naming(example):
            parses += ((t, binarize(parse_of(t), settings.binarize)) for t in example.texts)
    texts = [text for example in examples for text in example.texts]
    return Locality(arc_weights(texts) if settings.source.has_edges else [], split_counts(parses))


def word_heads(text: Text, settings: FeatureSettings, locality: Locality) -> Sequence[int]:
    heads = settings.source().heads(text, _seeded(text), locality)
    if heads and settings.corruption:
        return locality.redrawn_heads(text, heads, settings.corruption, _seeded(text))
    return heads


def word_tree(text: Text, settings: FeatureSettings, locality: Locality) -> Tree:
    tree = settings.source().tree(text, _seeded(text), locality)
    if settings.corruption:
        binary = binarize(tree, settings.binarize)
        return locality.redrawn_tree(text, binary, settings.corruption, _seeded(text))
    return tree


def arcs_of(
    units: Units, settings: FeatureSettings, locality: Locality | None = None
) -> list[tuple[int, int]]:
    """(head, dependent) for each arc. The pieces of a word share all its edges."""
    if not settings.source.has_edges:
        return [(unit, unit) for unit in range(len(units))]
    pieces = units.pieces()
    return [
        (above, below)
        for word, head in enumerate(word_heads(units.text, settings, locality or Locality()))
        if head != ROOT
        for above in pieces[head]
        for below in pieces[word]
    ]


def unpruned(
    units: Units, entities: Iterable[Span], settings: FeatureSettings, locality: Locality
) -> set[int]:
    """The units near the path in the run's own tree or, without edges, between the entities."""
    ends = {units.words[unit] for entity in entities for unit in range(*entity)}
    if settings.keep_between:
        words = set(range(min(ends), max(ends) + 1))
    elif settings.source.has_edges and (heads := word_heads(units.text, settings, locality)):
        words = near_path(heads, ends, settings.prune or 0)
    else:  # there is no path
        return set(range(len(units)))
    return {unit for unit, word in enumerate(units.words) if word in words}


def constituents_of(units: Units, settings: FeatureSettings, locality: Locality) -> Constituents:
    """Every binary tree has a node at each unit and each gap, which pairs a control's nodes with
    the parse's. They take its tags and, in span tasks, where they are the candidates, its spans."""
    nodes = shape = _over_units(word_tree(units.text, settings, locality), units, settings)
    node_for: Sequence[int] = range(len(shape.spans))
    if settings.alters_trees and settings.reads_parsed_nodes:
        parse = _over_units(parse_of(units.text), units, settings)
        partners = _partners(shape, parse)
        if TASKS[settings.task].labels_spans:
            nodes, node_for = parse, partners
        else:
            nodes = replace(shape, labels=tuple(parse.labels[node] for node in partners))
    edges, depths = [], [0] * len(node_for)
    if not settings.source.has_edges:
        return Constituents(nodes, [(node, node, node) for node in range(len(depths))], depths)
    for node, parent in enumerate(shape.parents):
        if parent != ROOT:
            depths[node_for[node]] = depths[node_for[parent]] + 1
            if node != parent + 1:  # in preorder, a left child follows its parent
                edges.append((node_for[parent], node_for[parent + 1], node_for[node]))
    return Constituents(nodes, edges, depths)


def tags_of(units: Units, settings: FeatureSettings, locality: Locality) -> Sequence[str]:
    """Those of `constituents_of`, in any order."""
    text = units.text
    tree = parse_of(text) if settings.reads_parsed_nodes else word_tree(text, settings, locality)
    return _over_units(tree, units, settings).labels


def _over_units(tree: Tree, units: Units, settings: FeatureSettings) -> Tree:
    pieces = units.pieces()
    if len(units) > len(pieces):
        tree = split_leaves(tree, [len(word) for word in pieces])
    return binarize(tree, settings.binarize)


def _partners(tree: Tree, other: Tree) -> list[int]:
    """For each node of `tree`, the node of `other` at the same unit or gap."""
    leaves = {start: node for node, (start, end) in enumerate(other.spans) if end - start == 1}
    partners, inner = [leaves[start] for start, _ in tree.spans], gaps(other)
    for gap, node in gaps(tree).items():
        partners[node] = inner[gap]
    return partners


def _seeded(text: Text) -> random.Random:
    return random.Random(text.raw.encode(errors="replace"))

"""Pruning and labelled arcs, from an example to the encoder's vectors, against slow oracles."""

import random
from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import nn_oracles as oracles

from treewise.common.errors import TreewiseError
from treewise.config.features import FeatureSettings
from treewise.corpus.dependencies import random_heads
from treewise.corpus.records import ROOT, Example, Instance, text_from_words
from treewise.features.batching import Batcher
from treewise.features.encoded import Encoded
from treewise.features.pruning import near_path
from treewise.features.vocabulary import build_vocabulary
from treewise.nn.depgcn import DepGCN


def slow_near_path(heads, ends, distance):
    down = nx.DiGraph((head, word) for word, head in enumerate(heads))
    graph = down.to_undirected()
    path = set(ends).union(*(nx.shortest_path(graph, *pair) for pair in combinations(ends, 2)))
    top = min(path, key=lambda word: nx.shortest_path_length(down, ROOT, word))
    path.discard(ROOT)
    near = nx.multi_source_dijkstra_path_length(graph.subgraph(range(len(heads))), path, distance)
    return near.keys() & (nx.descendants(down, top) | {top})


@given(st.integers(0, 999), st.integers(1, 14), st.integers(0, 3), st.booleans())
def test_pruning_keeps_what_a_graph_search_does(seed, length, distance, two_sentences):
    rng = random.Random(seed)
    heads = list(random_heads(length, rng))
    if two_sentences:
        heads[rng.randrange(length)] = ROOT
    ends = set(rng.sample(range(length), rng.randint(1, min(length, 4))))
    assert near_path(heads, ends, distance) == slow_near_path(heads, ends, distance)


def relation(seed, length):
    rng = random.Random(seed)
    text = text_from_words([f"w{seed}-{word}" for word in range(length)])
    labels = tuple(rng.choices(["nsubj", "obj", "det"], k=length))
    text = replace(text, heads=tuple(random_heads(length, rng)), deprels=labels)
    return Example(str(seed), (text,), (Instance("a", (text.tokens[1], text.tokens[-2])),))


def batch_of(examples, **settings):
    settings = FeatureSettings(task="relation", **settings)
    vocabulary, _ = build_vocabulary({"train": examples}, settings)
    batcher = Batcher(Encoded.of(examples, settings, vocabulary), settings, vocabulary)
    return batcher.batch(np.arange(len(examples))), vocabulary


def slow_vectors(encoder, states, text, kept, relations):
    """Of the subject, the sentence and the object."""
    size = states.shape[1]

    def message(layer, sender, direction, word):
        row = direction and 2 * relations.index(text.deprels[word]) + direction
        rows, h = slice(direction * size, (direction + 1) * size), states[sender]
        gate = (
            h @ layer.gate.weight[direction] + layer.gate.bias[direction] + layer.label_gates[row]
        )
        bias = layer.transform.bias[rows] + layer.label_biases[row]
        return gate.sigmoid() * (layer.transform.weight[rows] @ h + bias)

    for layer in encoder.layers:
        sums = [message(layer, word, 0, word) for word in range(len(states))]
        for word, head in enumerate(text.heads):
            if {word, head} <= kept:
                sums[word] = sums[word] + message(layer, head, 1, word)
                sums[head] = sums[head] + message(layer, word, 2, word)
        states = states + torch.stack(sums).relu()
    return [states[1], states[sorted(kept)].max(0).values, states[-2]]


@pytest.mark.parametrize("prune", [None, 0, 1])
def test_the_encoder_equals_a_loop_over_the_labelled_arcs_that_are_left(prune):
    lengths = [12, 4, 17]
    examples = [relation(seed, length) for seed, length in enumerate(lengths)]
    batch, vocabulary = batch_of(examples, prune=prune, arc_labels=True)
    relations = vocabulary.symbols["relation"]
    torch.manual_seed(0)
    encoder = DepGCN(5, 2, 0.0, 0.0, arc_labels=len(relations)).double()
    for parameter in encoder.parameters():
        torch.nn.init.normal_(parameter)
    words = torch.randn(sum(lengths), 5, dtype=torch.float64, requires_grad=True)
    flat, structured = [], []
    for example, own in zip(examples, words.split(lengths), strict=True):
        text, kept = example.texts[0], set(range(len(own)))
        if prune is not None:
            kept = slow_near_path(text.heads, {1, len(own) - 2}, prune)
        flat += [own[1], own.max(0).values, own[-2]]  # this view knows nothing of the tree
        structured += slow_vectors(encoder, own, text, kept, relations)
    oracles.assert_same_function(
        encoder(words, batch.structure, batch.spans),
        (torch.stack(flat), torch.stack(structured)),
        [words, *encoder.parameters()],
    )


@pytest.mark.parametrize("trees", ["none", "chain"])
def test_a_control_keeps_each_words_label_and_is_pruned_by_its_own_tree(trees):
    example = relation(0, 9)
    batch, vocabulary = batch_of(
        [example], trees=trees, prune=0, arc_labels=True, keep_between=trees == "none"
    )
    arcs = batch.structure.arcs
    assert arcs.kept.tolist() == [*range(1, 8)]  # the entities, and the words between them
    labels = [vocabulary.symbols["relation"][label] for label in arcs.labels]
    assert labels == [example.texts[0].deprels[word] for word in arcs.dependents]


def test_a_tree_without_labels_is_refused():
    example = relation(0, 5)
    bare = replace(example, texts=(replace(example.texts[0], deprels=None),))
    with pytest.raises(TreewiseError, match="arcs have no labels"):
        batch_of([bare], arc_labels=True)

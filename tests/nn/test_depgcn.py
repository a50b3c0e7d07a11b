import itertools
from dataclasses import replace

import pytest
import torch
from support import nn_oracles as oracles
from torch.testing import assert_close

from treewise.nn.depgcn import _sample_heads
from treewise.testing.batches import Text, build_batch, build_encoder


def setting(name, lengths, **options):
    torch.manual_seed(0)
    batch = build_batch([Text(length, seed, seed) for seed, length in enumerate(lengths)])
    words = torch.randn(sum(lengths), 6, dtype=torch.float64, requires_grad=True)
    return build_encoder(name, 6, **options).double().eval(), words, batch


@pytest.mark.parametrize("weighted", [False, True])
def test_depgcn_equals_a_loop_over_equation_6(weighted):
    encoder, words, batch = setting("depgcn-ex", [6, 1, 9])
    arcs, inputs = batch.structure.arcs, [words, *encoder.parameters()]
    weights = torch.ones(len(arcs.heads), dtype=torch.float64)
    if weighted:
        inputs.append(weights.uniform_().requires_grad_())
        arcs = replace(arcs, weights=weights)
    edges = list(zip(arcs.heads, arcs.dependents, weights, itertools.repeat(0)))
    fast = encoder(words, replace(batch.structure, arcs=arcs), batch.spans)
    oracles.assert_same_function(fast, oracles.depgcn(encoder, words, edges, batch.spans), inputs)


@pytest.mark.parametrize(
    ("lengths", "window", "windows"),
    [([4, 1, 5], 5, [4, 1, 5]), ([3, 10, 5], 4, [3, 3, 3, 4, 2, 3])],
)
def test_induced_depgcn_equals_a_loop_over_enumerated_trees(lengths, window, windows):
    encoder, words, batch = setting("depgcn-in", lengths, window=window)
    blocks = []
    for h in words.split(windows):
        scores = torch.einsum("ix,jx->ji", encoder.query(h), encoder.key(h)) / 6**0.5
        blocks.append(oracles.enumerated_marginals(scores, encoder.root(h)[:, 0]))
    arcs, roots = torch.block_diag(*(b[0] for b in blocks)), torch.cat([b[1] for b in blocks])
    edges = [(h, d, arcs[h, d], 0) for h, d in arcs.nonzero().tolist()]
    fast = encoder(words, batch.structure, batch.spans)
    slow = oracles.depgcn(encoder, words, edges, batch.spans)
    oracles.assert_same_function(fast, slow, [words, *encoder.parameters()])

    text_arcs, text_roots = encoder.marginals(words, batch.structure.lengths)
    assert_close(torch.block_diag(*(text_arcs[i, :n, :n] for i, n in enumerate(lengths))), arcs)
    assert_close(torch.cat([text_roots[i, :n] for i, n in enumerate(lengths)]), roots)


def test_sampled_heads_follow_the_marginals():
    torch.manual_seed(0)
    arcs, roots = oracles.enumerated_marginals(torch.randn(4, 4), torch.randn(4))
    drawn = _sample_heads(arcs.expand(20000, 4, 4), roots.expand(20000, 4))
    assert set(drawn.unique().tolist()) == {0, 1} and drawn.sum(1).max() == 1
    assert_close(drawn.mean(0), arcs, atol=0.015, rtol=0)


def test_sampling_trains_the_scorer_and_stops_at_evaluation():
    options = {"dropout": 0.0, "edge_dropout": 0.0, "sample_heads": True}
    encoder, words, batch = setting("depgcn-in", [7, 3], **options)

    def run():
        return encoder(words, batch.structure, batch.spans).structured

    assert torch.equal(run(), run())
    encoder.train()
    assert not torch.equal(run(), run())
    run().sum().backward()
    assert all(p.grad.norm() > 0 for p in encoder.parameters())


@pytest.mark.parametrize("name", ["depgcn-ex", "depgcn-in"])
def test_dropping_every_edge_leaves_the_self_loops(name):
    encoder, words, batch = setting(name, [6, 4], dropout=0.0, edge_dropout=1.0)
    fast = encoder.train()(words, batch.structure, batch.spans)
    assert_close(tuple(fast), oracles.depgcn(encoder, words, [], batch.spans))

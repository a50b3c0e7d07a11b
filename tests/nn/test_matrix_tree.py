import math
import subprocess
import sys

import pytest
import torch
from support.nn_oracles import assert_same_function, enumerated_marginals
from torch.testing import assert_close

from treewise.nn import tree_marginals


def scores(batch, n, scale, dtype=torch.float64):
    generator = torch.Generator().manual_seed(n)
    arcs = scale * torch.randn(batch, n, n, generator=generator, dtype=dtype)
    return arcs, scale * torch.randn(batch, n, generator=generator, dtype=dtype)


@pytest.mark.parametrize("scale", [0, 1, 4])
def test_marginals_and_gradients_equal_enumeration(scale):
    lengths = [3, 1, 5, 2, 4]
    arcs, roots = (tensor.requires_grad_() for tensor in scores(5, 6, scale))
    expected_arcs, expected_roots = torch.zeros_like(arcs), torch.zeros_like(roots)
    for i, n in enumerate(lengths):
        marginals = enumerated_marginals(arcs[i, :n, :n], roots[i, :n])
        expected_arcs[i, :n, :n], expected_roots[i, :n] = marginals
    actual = tree_marginals(arcs, roots, torch.tensor(lengths))
    assert_same_function(actual, (expected_arcs, expected_roots), (arcs, roots))


def test_equal_scores_make_every_head_equally_likely():
    arcs, roots = tree_marginals(torch.zeros(1, 40, 40), torch.zeros(1, 40), torch.tensor([40]))
    assert_close(arcs[0] + roots[0].diag(), torch.full((40, 40), 1 / 40))


@pytest.mark.parametrize("offset", [-100, 100])
def test_roots_far_from_the_arcs_lose_nothing(offset):
    arcs, roots = scores(2, 5, 1)
    lengths = torch.tensor([5, 3])
    expected = tree_marginals(arcs, roots, lengths)
    assert_close(tree_marginals(arcs - offset, roots + offset, lengths), expected)


def test_padding_and_the_diagonal_are_ignored_and_zero():
    arcs, roots = scores(1, 5, 1)
    expected = enumerated_marginals(arcs[0, :3, :3], roots[0, :3])
    arcs[:, 3:], arcs[:, :, 3:], roots[:, 3:] = math.nan, math.inf, math.nan
    arcs[0].fill_diagonal_(math.nan)
    arcs, roots = tree_marginals(arcs, roots, torch.tensor([3]))
    assert_close((arcs[0, :3, :3], roots[0, :3]), expected)
    assert arcs.count_nonzero() == 6 and roots.count_nonzero() == 3


@pytest.mark.parametrize(("batch", "n"), [(4, 1), (2000, 6), (300, 20), (10, 100)])
@pytest.mark.parametrize("kind", ["wide", "mutual", "signs"])
def test_extreme_scores_give_distributions_and_sound_gradients(batch, n, kind):
    arcs, roots = scores(batch, n, 30, torch.float32)
    if kind == "mutual":
        arcs = arcs + arcs.mT
    if kind == "signs":
        arcs, roots = 100 * arcs.sign(), 100 * roots.sign()
    inputs = arcs.requires_grad_(), roots.requires_grad_()
    lengths = (n - torch.arange(batch) % 4).clamp(min=1)
    arcs, roots = tree_marginals(*inputs, lengths)
    assert arcs.min() >= 0 and roots.min() >= 0
    assert_close(arcs.sum(1) + roots, (torch.arange(n) < lengths[:, None]).float())
    assert_close(roots.sum(1), torch.ones(batch), atol=1e-3, rtol=0)
    # The gradient is the covariance of an arc with the number of forward arcs: at most n / 4.
    for gradient in torch.autograd.grad(arcs.triu().sum(), inputs):
        assert gradient.abs().max() <= n / 4


def test_autocast_does_not_reach_the_inverse():
    arguments = *scores(2, 30, 3, torch.float32), torch.tensor([30, 17])
    with torch.autocast("cpu", torch.bfloat16):
        mixed = tree_marginals(*arguments)
    assert_close(mixed, tree_marginals(*arguments), rtol=0, atol=0)


def test_it_runs_on_another_device():
    arguments = (tensor.to("meta") for tensor in (*scores(2, 4, 1), torch.tensor([4, 2])))
    assert all(result.is_meta for result in tree_marginals(*arguments))


def test_long_texts_work_on_several_threads():
    # In a process of its own: setting the threads cannot be undone, and the fault is a hang.
    script = """
import torch
from treewise.nn import tree_marginals
torch.set_num_threads(2)
scores = torch.zeros(3, 300, 300, requires_grad=True)
arcs, roots = tree_marginals(scores, torch.zeros(3, 300), torch.tensor([300] * 3))
arcs.triu().sum().backward()
torch.testing.assert_close(roots, torch.full((3, 300), 1 / 300))
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=300).returncode == 0

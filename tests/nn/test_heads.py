import pytest
import torch
from torch.nn import functional as F
from torch.testing import assert_close

from treewise.nn.heads import HEADS

# Predicate 4 comes back later, which costs time but must change nothing.
QUERIES = torch.tensor([[4, 0], [4, 1], [4, 4], [2, 3], [0, 5], [0, 1], [4, 2]])


def head_and_vectors(name):
    torch.manual_seed(0)
    return HEADS[name](5, 2, 4, 3, 0.5).eval(), torch.randn(6, 5)


def test_biaffine_scores_equal_the_formula():
    head, vectors = head_and_vectors("biaffine")
    U = torch.cat([head.scorer.weight, head.scorer.bias[:, None]], 1).view(3, 4, 4)
    predicates = F.pad(head.predicate(vectors[QUERIES[:, 0]]), (0, 1), value=1)
    arguments = F.pad(head.argument(vectors[QUERIES[:, 1]]), (0, 1), value=1)
    logits = head(vectors, QUERIES)
    assert_close(logits[:, 1:], torch.einsum("qa,lap,qp->ql", arguments, U, predicates))
    assert not logits[:, 0].any()


def test_the_pair_head_reads_both_vectors_their_distance_and_their_product():
    head, vectors = head_and_vectors("pair")
    a, b = vectors[QUERIES.T]
    assert_close(head(vectors, QUERIES), head.output(torch.cat([a, b, abs(a - b), a * b], 1)))


@pytest.mark.parametrize("name", HEADS)
def test_the_likelihood_agrees_with_the_probabilities(name):
    head, vectors = head_and_vectors(name)
    logits = head(vectors, QUERIES)
    probabilities = head.probabilities(logits)
    if name == "probe":
        targets = torch.randint(2, logits.shape).float()
        expected = torch.distributions.Bernoulli(probabilities).log_prob(targets).sum(1)
    else:
        targets = torch.arange(7) % 4
        expected = torch.distributions.Categorical(probabilities).log_prob(targets)
    assert_close(head.log_likelihood(logits, targets), expected)
    assert head.hinged(targets).tolist() == [name != "biaffine" or i % 4 > 0 for i in range(7)]

import pytest
import torch
from torch.nn import functional as F
from torch.testing import assert_close

from treewise.nn import sch_loss
from treewise.nn.views import Views
from treewise.testing.batches import loss_named


@pytest.mark.parametrize("margin", [0.0, 0.3, 1.4])
def test_sch_and_its_gradients_have_the_closed_form(margin):
    torch.manual_seed(0)
    flat, structured = (torch.randn(40, 5, dtype=torch.float64, requires_grad=True) for _ in "fs")
    target = torch.randint(5, (40,))
    flat_ce = F.cross_entropy(flat, target, reduction="none")
    structured_ce = F.cross_entropy(structured, target, reduction="none")
    loss = sch_loss(flat, structured, target, margin)
    assert_close(loss, torch.maximum(flat_ce, margin + structured_ce).mean())

    # Each example trains one view: the structured one until the margin is met, then the flat one.
    met = (flat_ce - structured_ce > margin)[:, None]
    assert 0 < met.sum() < 40
    loss.backward()
    assert_close(flat.grad, met * (flat.softmax(1) - F.one_hot(target)) / 40)
    assert_close(structured.grad, ~met * (structured.softmax(1) - F.one_hot(target)) / 40)


def test_sch_is_finite_for_confident_mistakes():
    logits = torch.tensor([[1e4, -1e4]])
    assert sch_loss(logits, logits, torch.tensor([1]), 1.0) == 20001


@pytest.mark.parametrize(
    ("name", "expected"), [("ce", [1, 3, 3]), ("joint", [5, 4, 4]), ("sch", [4, 3.5, 4])]
)
def test_each_decision_gets_its_loss(name, expected):
    views = Views(-torch.tensor([4.0, 1, 1]), -torch.tensor([1.0, 3, 3]))
    assert loss_named(name, 0.5)(views, torch.tensor([True, True, False])).tolist() == expected

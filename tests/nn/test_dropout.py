import pytest
import torch

from treewise.nn.dropout import Dropout


@pytest.mark.parametrize("p", [0.04, 0.2, 0.5])
def test_each_part_of_a_draw_drops_at_the_rate_and_keeps_the_mean(p):
    torch.manual_seed(0)
    values = Dropout(p)(torch.ones(50_000, 4))
    assert (values == 0).float().mean(0).tolist() == pytest.approx([p] * 4, abs=0.01)
    assert values.unique().tolist() == pytest.approx([0, 1 / (1 - p)], rel=1e-4)
    assert (torch.corrcoef(values.T) - torch.eye(4)).abs().max() < 0.02


def test_evaluation_drops_nothing():
    assert Dropout(0.5).eval()(torch.ones(99)).tolist() == [1] * 99

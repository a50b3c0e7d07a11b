from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from treewise.common.tasks import TASKS
from treewise.components import Encoder
from treewise.components.registry import named
from treewise.nn import sch_loss
from treewise.nn.heads import HEADS
from treewise.testing import EncoderTests
from treewise.testing.batches import build_batch, build_model, loss_named
from treewise.testing.encoders import TEXTS


class TestBuiltInEncoders(EncoderTests):
    @pytest.fixture(params=named(Encoder))
    def encoder(self, request):
        return named(Encoder)[request.param]


def test_every_task_has_its_head():
    assert {task.head for task in TASKS.values()} == set(HEADS)


def test_the_losses_are_means_over_decisions():
    model, batch = build_model("depgcn-ex", "linear").eval(), build_batch(TEXTS)
    logits = model(batch)
    flat, structured = (torch.nn.functional.cross_entropy(view, batch.targets) for view in logits)
    expected = {
        "ce": structured,
        "joint": flat + structured,
        "sch": sch_loss(*logits, batch.targets, 0.3),
    }
    assert_close({loss: model.loss(batch, loss_named(loss, 0.3)) for loss in expected}, expected)


def test_srl_hinges_arguments_only_and_averages_over_predicates():
    model, batch = build_model("htnn", "biaffine").eval(), build_batch(TEXTS, "biaffine")
    flat, structured = (
        torch.nn.functional.cross_entropy(view, batch.targets, reduction="none")
        for view in model(batch)
    )
    null = batch.targets == 0
    total = (flat + structured)[null].sum() + torch.maximum(flat, 0.3 + structured)[~null].sum()
    assert_close(model.loss(batch, loss_named("sch", 0.3)), total / (3 * len(TEXTS)))


@pytest.mark.parametrize("loss", ["ce", "sch"])
def test_the_pooling_penalty_is_on_the_whole_text(loss):
    model, batch = build_model("depgcn-ex", "linear").eval(), build_batch([TEXTS[0], TEXTS[2]])
    batch = replace(batch, queries=batch.queries[::5], targets=batch.targets[::5])
    views = model.encoder(model.words(batch.words), batch.structure, batch.spans)
    flat, structured = (view[batch.queries[:, 1]].square().sum(1).mean() for view in views)
    penalty = model.loss(batch, loss_named(loss), pooled_l2=0.5) - model.loss(
        batch, loss_named(loss)
    )
    assert_close(penalty, 0.5 * (structured if loss == "ce" else (flat + structured) / 2))

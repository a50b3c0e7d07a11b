"""Every model and head on a GPU, with the CPU as the oracle."""

import pytest
import torch
from support.components import MODELS
from torch import nn
from torch.nn.functional import cosine_similarity
from torch.testing import assert_close

from treewise.config.run import Run
from treewise.nn.heads import HEADS
from treewise.testing.batches import Text, build_batch, build_model, loss_named
from treewise.training.mixed_precision import mixed_precision

TEXTS = [Text(length, seed, seed) for seed, length in enumerate([7, 1, 12, 2, 5])]
RUN = Run.of("document", "bilstm", "ce", 1, {})

every_model = pytest.mark.parametrize("name", MODELS)
every_head = pytest.mark.parametrize("head", HEADS)


def without_chance(name, head, **options):
    model = build_model(name, head, **options).eval()
    for module in model.modules():
        if isinstance(module, nn.LSTM):
            module.train()  # cuDNN has no backward pass in evaluation mode
    return model


def gradients(model):
    return torch.cat([weight.grad.flatten().cpu() for weight in model.parameters()])


@every_model
@every_head
def test_the_loss_and_its_gradient_equal_the_cpus(gpu, name, head):
    found = []
    for device in (torch.device("cpu"), gpu):
        model = without_chance(name, head, window=5, transformer=head == "probe")
        model.to(device, torch.float64)
        loss = model.loss(build_batch(TEXTS, head).to(device), loss_named("sch"), pooled_l2=0.01)
        loss.backward()
        found.append((loss.cpu(), gradients(model)))
    assert_close(*found, rtol=1e-5, atol=1e-6)


@every_model
@pytest.mark.parametrize("scale", [1.0, 1e-7])
def test_mixed_precision_keeps_even_small_gradients(gpu, name, scale):
    # Nothing scales the loss, so a layer that ran in float16 would round these to zero.
    batch = build_batch(TEXTS)
    exact, mixed = (without_chance(name, "linear") for _ in range(2))
    expected = exact.loss(batch, loss_named("sch"))
    expected.backward()
    with mixed_precision(gpu, RUN):
        loss = mixed.to(gpu).loss(batch.to(gpu), loss_named("sch"))
    (loss * scale).backward()
    assert_close(loss.cpu(), expected, rtol=0.02, atol=0)
    assert cosine_similarity(gradients(mixed.words) / scale, gradients(exact.words), 0) > 0.95


@every_model
@every_head
def test_a_step_with_dropout_and_sampling_is_finite(gpu, name, head):
    model = build_model(name, head, sample_heads=True).to(gpu)
    with mixed_precision(gpu, RUN):
        loss = model.loss(build_batch(TEXTS, head).to(gpu), loss_named("sch"))
    loss.backward()
    assert loss.isfinite() and gradients(model).isfinite().all()

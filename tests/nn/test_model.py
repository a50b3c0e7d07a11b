"""What every model must pass. A new line in a registry of models or heads is covered too."""

from dataclasses import replace

import pytest
import safetensors.torch
import torch
from support.random_batches import LABELS, Text, build_batch, build_model
from torch.testing import assert_close

from treewise.config.models import LOSSES, MODELS
from treewise.config.tasks import TASKS
from treewise.nn import sch_loss
from treewise.nn.heads import HEADS

TEXTS = [Text(length, seed, seed) for seed, length in enumerate([7, 1, 12, 2, 5])]
STRUCTURED = [name for name, model in MODELS.items() if model.structured]

every_model = pytest.mark.parametrize("name", MODELS)
every_head = pytest.mark.parametrize("head", HEADS)


def train_step(model, batch):
    loss = model.loss(batch, "sch", 1.0, pooled_l2=0.01)
    loss.backward()
    return loss


def assert_finite_step(model, batch):
    assert train_step(model, batch).isfinite()
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)


def test_every_task_has_its_head():
    assert {task.head for task in TASKS.values()} == set(HEADS)


@every_model
@every_head
def test_alone_equals_batched(name, head):
    model = build_model(name, head).eval()
    together = model(build_batch(TEXTS, head))
    alone = [model(build_batch([text], head)) for text in TEXTS]
    assert together.structured.shape == (25, LABELS)
    assert_close(together.flat, torch.cat([views.flat for views in alone]))
    assert_close(together.structured, torch.cat([views.structured for views in alone]))


@every_model
@every_head
def test_save_and_load_gives_equal_output(name, head):
    batch = build_batch(TEXTS, head)
    saved, loaded = build_model(name, head).eval(), build_model(name, head, seed=1).eval()
    assert not torch.equal(saved(batch).structured, loaded(batch).structured)
    loaded.load_state_dict(safetensors.torch.load(safetensors.torch.save(saved.state_dict())))
    assert_close(loaded(batch), saved(batch), rtol=0, atol=0)


@every_model
@every_head
@pytest.mark.parametrize("transformer", [False, True])
def test_every_parameter_gets_a_gradient(name, head, transformer):
    model = build_model(name, head, transformer=transformer)
    model.loss(build_batch(TEXTS, head), "ce", 0.0).backward()
    idle = [key for key, p in model.named_parameters() if p.grad is None or p.grad.norm() < 1e-7]
    assert not idle


@every_model
@every_head
def test_the_same_seed_gives_the_same_bits(name, head):
    def gradients(seed):
        model = build_model(name, head)
        torch.manual_seed(seed)
        train_step(model, build_batch(TEXTS, head))
        return torch.cat([p.grad.flatten() for p in model.parameters()])

    assert torch.equal(gradients(1), gradients(1))
    assert not torch.equal(gradients(1), gradients(2))


@every_model
@every_head
def test_a_batch_without_decisions_has_no_loss(name, head):
    batch = build_batch(TEXTS, head)
    spans = type(batch.spans)(*(column[:0] for column in vars(batch.spans).values()))
    empty = replace(batch, spans=spans, queries=batch.queries[:0], targets=batch.targets[:0])
    model = build_model(name, head)
    assert model(empty).structured.shape == (0, LABELS)
    assert train_step(model, empty) == 0


@every_model
@every_head
def test_new_tensors_follow_the_device_of_the_input(name, head):
    # With `meta` as the default, a tensor made without a device is not where the batch is.
    batch = build_batch(TEXTS, head)
    options = {"sample_heads": True, "window": 5, "transformer": head == "probe"}
    expected = train_step(build_model(name, head, **options), batch)
    model = build_model(name, head, **options)
    with torch.device("meta"):
        loss = train_step(model, batch)
    assert torch.equal(loss, expected)


@every_model
@every_head
def test_mixed_precision_stays_close(name, head):
    model, batch = build_model(name, head, transformer=True).eval(), build_batch(TEXTS, head)
    with torch.autocast("cpu", torch.bfloat16):
        loss = model.loss(batch, "sch", 1.0)
    loss.backward()
    assert loss.dtype == torch.float32
    assert_close(loss, model.loss(batch, "sch", 1.0), rtol=0.02, atol=0)


@every_model
def test_the_flat_view_is_optional(name):
    model, batch = build_model(name, "linear").eval(), build_batch(TEXTS)
    flat, structured = model(batch, flat=False)
    assert flat is None
    assert torch.equal(structured, model(batch).structured)


@every_model
def test_only_the_structured_view_sees_the_tree(name):
    model = build_model(name, "linear").eval()
    before = model(build_batch(TEXTS))
    after = model(build_batch([replace(text, tree_seed=99) for text in TEXTS]))
    assert torch.equal(before.flat, after.flat)
    reads_trees = MODELS[name].structure in ("dependencies", "constituents")
    assert torch.equal(before.structured, after.structured) != reads_trees
    assert torch.equal(before.flat, before.structured) != MODELS[name].structured


@pytest.mark.parametrize("name", [n for n, model in MODELS.items() if "tag_size" in model.options])
@pytest.mark.parametrize("tag_size", [0, 3])
def test_only_the_structured_view_sees_the_tags(name, tag_size):
    model, batch = build_model(name, "linear", tag_size=tag_size).eval(), build_batch(TEXTS)
    forest = replace(batch.structure.forest, tags=batch.structure.forest.tags.roll(1))
    retagged = replace(batch, structure=replace(batch.structure, forest=forest))
    assert torch.equal(model(batch).flat, model(retagged).flat)
    assert torch.equal(model(batch).structured, model(retagged).structured) == (tag_size == 0)


@every_model
def test_a_batch_of_one_word_trees_trains(name):
    assert_finite_step(build_model(name, "linear"), build_batch([Text(1), Text(1, seed=1)]))


@every_model
def test_a_tree_2000_deep_trains(name):
    batch = build_batch([Text(2001, chain=True)])
    assert batch.structure.forest.depths.max() == 2000
    assert_finite_step(build_model(name, "linear"), batch)


@pytest.mark.parametrize("name", STRUCTURED)
def test_both_views_can_be_learned(name):
    model, batch = build_model(name, "linear", transformer=True).eval(), build_batch(TEXTS[:3])
    optimiser = torch.optim.Adam(model.parameters(), 0.03)
    before = model.loss(batch, "joint", 0.0)
    for _ in range(25):
        optimiser.zero_grad()
        model.loss(batch, "joint", 0.0).backward()
        optimiser.step()
    assert model.loss(batch, "joint", 0.0) < 0.7 * before


def test_the_losses_are_means_over_decisions():
    model, batch = build_model("depgcn-ex", "linear").eval(), build_batch(TEXTS)
    logits = model(batch)
    flat, structured = (torch.nn.functional.cross_entropy(view, batch.targets) for view in logits)
    expected = {
        "ce": structured,
        "joint": flat + structured,
        "sch": sch_loss(*logits, batch.targets, 0.3),
    }
    assert_close({loss: model.loss(batch, loss, 0.3) for loss in LOSSES}, expected)


def test_srl_hinges_arguments_only_and_averages_over_predicates():
    model, batch = build_model("htnn", "biaffine").eval(), build_batch(TEXTS, "biaffine")
    flat, structured = (
        torch.nn.functional.cross_entropy(view, batch.targets, reduction="none")
        for view in model(batch)
    )
    null = batch.targets == 0
    total = (flat + structured)[null].sum() + torch.maximum(flat, 0.3 + structured)[~null].sum()
    assert_close(model.loss(batch, "sch", 0.3), total / (3 * len(TEXTS)))


@pytest.mark.parametrize("loss", ["ce", "sch"])
def test_the_pooling_penalty_is_on_the_whole_text(loss):
    model, batch = build_model("depgcn-ex", "linear").eval(), build_batch([TEXTS[0], TEXTS[2]])
    batch = replace(batch, queries=batch.queries[::5], targets=batch.targets[::5])
    views = model.encoder(model.words(batch.words), batch.structure, batch.spans)
    flat, structured = (view[batch.queries[:, 1]].square().sum(1).mean() for view in views)
    penalty = model.loss(batch, loss, 1.0, pooled_l2=0.5) - model.loss(batch, loss, 1.0)
    assert_close(penalty, 0.5 * (structured if loss == "ce" else (flat + structured) / 2))

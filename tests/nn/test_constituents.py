import pytest
import torch
from support import nn_oracles as oracles
from support.components import MODELS
from torch.testing import assert_close

from treewise.features.batch import Spans
from treewise.nn import HTNNLayer
from treewise.testing.batches import Text, build_batch, build_encoder

TEXTS = [Text(6, 0, 0), Text(1, 1, 1), Text(4, 2, 2, chain=True), Text(2, 3, 3)]
CASES = [(name, {}) for name, model in MODELS.items() if model.structure == "constituents"]
CASES += [
    ("htnn", {"compose": compose, "aggregate": aggregate, "tag_size": 0})
    for compose in ("paper", "layernorm")
    for aggregate in ("attention", "mean", "attention-composed")
]


@pytest.mark.parametrize(("name", "options"), CASES, ids=str)
@pytest.mark.parametrize("asked", ["spans", "nodes"])
def test_an_encoder_equals_its_node_by_node_version(name, options, asked):
    torch.manual_seed(0)
    encoder, batch = build_encoder(name, 5, **options).double().eval(), build_batch(TEXTS)
    for parameter in encoder.parameters():
        torch.nn.init.normal_(parameter, std=0.5)  # so that no zero or one hides a term
    words = torch.randn(13, 5, dtype=torch.float64, requires_grad=True)
    forest = batch.structure.forest
    nodes = torch.arange(len(forest.starts))
    spans = batch.spans if asked == "spans" else Spans(forest.starts, forest.ends, nodes, nodes)
    fast = encoder(words, batch.structure, spans)
    slow = oracles.constituent_encoder(name, encoder, words, forest, spans)
    oracles.assert_same_function(fast, slow, [words, *encoder.parameters()])


@pytest.mark.parametrize("scale", [1, 1000])
def test_the_pooling_baseline_equals_a_loop_over_spans(scale):
    torch.manual_seed(0)
    encoder, batch = build_encoder("pooling", 5).eval(), build_batch(TEXTS)
    words = scale * torch.randn(13, 5)
    bounds = zip(batch.spans.starts, batch.spans.ends, strict=True)
    pooled = torch.stack([oracles.attention_pool(encoder.attention, words, *b) for b in bounds])
    assert_close(encoder(words, batch.structure, batch.spans).structured, encoder.to_hidden(pooled))


@pytest.mark.parametrize(("compose", "vectors"), [("paper", 6), ("layernorm", 2)])
def test_a_composition_has_24_matrices(compose, vectors):
    parameters = HTNNLayer(16, compose).compose.parameters()
    assert sum(p.numel() for p in parameters) == 24 * 16 * 16 + vectors * 16


@pytest.mark.parametrize("option", ["compose", "aggregate"])
def test_an_unknown_form_is_refused(option):
    with pytest.raises(ValueError, match="no form 'sum'"):
        HTNNLayer(4, **{option: "sum"})

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from support.training import train_control

from treewise.analysis.saliency import arc_saliency
from treewise.common.errors import TreewiseError
from treewise.corpus.records import ROOT, Example, Instance, check_heads, text_from_words
from treewise.features.batching import Batcher
from treewise.features.encoded import Encoded
from treewise.features.store import Features
from treewise.features.units import units_of
from treewise.training.decisions import Split
from treewise.training.stored import load_model

STEP = 1e-6


def trained(folder, task, model, **settings):
    """The model in float64, which finite differences need, and its features."""
    selection = train_control(folder, task, [model], size=32, epochs=1, **settings)
    stored = load_model(Path(selection.runs[0].folder, "model"))
    stored.network.double()
    return stored, Features.load(next(folder.rglob("features.json")).parent)


def split_of(features, examples):
    encoded = Encoded.of(examples, features.settings, features.vocabulary)
    return Split(examples, Batcher(encoded, features.settings, features.vocabulary))


def finite_difference(stored, features, example, text, arc):
    """Runs the model's own forward pass on one example, with the arc's weight nudged."""
    batch = split_of(features, [example]).batcher.batch(np.array([0]))
    texts = units_of(example, features.settings.units)
    pieces = texts[text].pieces()
    above, below = torch.tensor(pieces[arc.head]), torch.tensor(pieces[arc.dependent])

    def probabilities(step):
        def nudge(module, inputs, weights):
            if weights.dim() == 1:
                first, arcs = sum(map(len, texts[:text])), batch.structure.arcs
                chosen = torch.isin(arcs.heads, first + above)
                return weights + step * (chosen & torch.isin(arcs.dependents, first + below))
            weights = weights.clone()
            weights[text, above[:, None], below] += step
            return weights

        with stored.network.encoder.edge_dropout.register_forward_hook(nudge), torch.no_grad():
            return stored.network(batch).structured.softmax(1)[0]

    step = torch.tensor(STEP, dtype=torch.float64)
    change = probabilities(step) - probabilities(-step)
    return float(change[probabilities(0 * step).argmax()]) / (2 * STEP)


@pytest.mark.parametrize("model", ["depgcn-ex", "depgcn-in"])
@pytest.mark.parametrize(
    ("task", "units"), [("relation", "words"), ("relation", "characters"), ("pair", "words")]
)
def test_saliency_matches_finite_differences(tmp_path, model, task, units):
    stored, features = trained(tmp_path, task, model, units=units)
    examples = features.examples("test")[:6]
    found = arc_saliency(stored, split_of(features, examples))
    for example, texts in list(zip(examples, found, strict=True))[::3]:
        for number, (text, arcs) in enumerate(zip(example.texts, texts, strict=True)):
            expected = [finite_difference(stored, features, example, number, arc) for arc in arcs]
            assert max(map(abs, expected)) > 1e-5
            assert [arc.saliency for arc in arcs] == pytest.approx(expected, rel=1e-3, abs=1e-8)
            heads = heads_of(arcs, len(text.words))
            check_heads(heads)
            assert heads.count(ROOT) == 1
            assert model == "depgcn-in" or tuple(heads) == text.heads


def heads_of(arcs, length):
    heads = {arc.dependent: arc.head for arc in arcs}
    return [heads.get(word, ROOT) for word in range(length)]


def test_the_induced_tree_follows_the_marginals(tmp_path, monkeypatch):
    stored, features = trained(tmp_path, "document", "depgcn-in")
    arcs, roots = torch.zeros(1, 3, 3).double(), torch.tensor([[0.1, 0.1, 0.8]]).double()
    arcs[0, 2, 0], arcs[0, 0, 1], arcs[0, 1, 2] = 0.9, 0.9, 0.2
    monkeypatch.setattr(stored.network.encoder, "marginals", lambda *_: (arcs, roots))
    [[found]] = arc_saliency(stored, split_of(features, [plain_example(3)]))
    assert heads_of(found, 3) == [2, 0, ROOT]


def plain_example(length):
    text = text_from_words(["word"] * length)
    text = replace(text, heads=(ROOT, *[0] * (length - 1)), pos=("NN",) * length)
    return Example("plain", (replace(text, ner=("O",) * length),), (Instance(None),))


def test_each_window_has_a_tree_of_its_own(tmp_path):
    stored, features = trained(tmp_path, "document", "depgcn-in", window=4)
    [[arcs]] = arc_saliency(stored, split_of(features, [plain_example(12)]))
    assert len(arcs) == 9
    assert all(arc.head // 4 == arc.dependent // 4 for arc in arcs)


@pytest.mark.parametrize("model", ["depgcn-ex", "depgcn-in"])
def test_one_word_has_no_arcs(tmp_path, model):
    stored, features = trained(tmp_path, "document", model)
    assert arc_saliency(stored, split_of(features, [plain_example(1)])) == [[[]]]


def test_a_model_without_arcs_is_refused(tmp_path):
    stored, features = trained(tmp_path, "relation", "bilstm")
    with pytest.raises(TreewiseError, match="bilstm on the task relation has no arc saliency"):
        arc_saliency(stored, split_of(features, features.examples("test")))

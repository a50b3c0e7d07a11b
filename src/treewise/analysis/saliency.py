"""Edge saliency: the derivative of the predicted label's probability by each arc's weight.

Where a word has several units, its arc is all the arcs between them and its head's units, so its
saliency is the sum of theirs.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from treewise.analysis.arcs import WordArc
from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.corpus.records import ROOT
from treewise.features.batch import Batch
from treewise.features.units import Units, units_of
from treewise.nn.arborescence import decode_tree
from treewise.nn.depgcn import DepGCN, InducedDepGCN
from treewise.nn.pooling import max_pool
from treewise.nn.segments import Padding
from treewise.training.decisions import Split
from treewise.training.inference import Posteriors
from treewise.training.stored import NeuralModel, StoredModel


def arc_saliency(model: StoredModel, split: Split) -> list[list[list[WordArc]]]:
    """For each example and each of its texts, the arcs that the model reads, by dependent.

    Those of DepGCN-In are the best tree under its arc marginals, which are the weights.
    """
    run, batcher = model.run, split.batcher
    if TASKS[run.task].labels_spans or not (
        isinstance(model, NeuralModel) and run.kind.has_saliency
    ):
        raise TreewiseError(
            f"{run.model} on the task {run.task} has no arc saliency",
            "Use depgcn-ex or depgcn-in, on relations, documents or pairs.",
        )
    network = model.network.eval()
    of_batch = _induced_arcs if isinstance(network.encoder, InducedDepGCN) else _given_arcs
    device = next(network.parameters()).device
    found: list[list[list[WordArc]]] = [[] for _ in split.examples]
    for examples in batcher.groups(4 * run.training.batch_size, run.training.batch_tokens):
        owned = [
            (number, units)
            for number in examples
            for units in units_of(split.examples[number], batcher.settings.units)
        ]
        batch = batcher.batch(examples).to(device)
        with torch.no_grad():
            words = network.words(batch.words)
        arcs = of_batch(model, words, batch, [units for _, units in owned])
        for (number, _), of_text in zip(owned, arcs, strict=True):
            found[number].append(sorted(of_text, key=lambda arc: arc.dependent))
    return found


def _derivative(model: NeuralModel, spans: Tensor, batch: Batch, weights: Tensor) -> Tensor:
    """No arc joins two examples, so one backward pass serves the whole batch."""
    logits = model.network.head(spans, batch.queries)
    # In float32 a sure prediction is exactly 1, and its derivative mere rounding.
    chances = logits.double().softmax(1)
    labels = Posteriors(chances.detach().cpu().numpy(), None, threshold=model.threshold).best()
    predicted = chances[range(len(labels)), labels.tolist()]
    return torch.autograd.grad(predicted.sum(), weights)[0].cpu()


def _given_arcs(
    model: NeuralModel, words: Tensor, batch: Batch, texts: list[Units]
) -> Iterator[list[WordArc]]:
    arcs, encoder = batch.structure.arcs, model.network.encoder
    assert arcs is not None and isinstance(encoder, DepGCN)
    weights = words.new_ones(len(arcs.heads), requires_grad=True)
    structure = replace(batch.structure, arcs=replace(arcs, weights=weights))
    spans = encoder(words, structure, batch.spans, flat=False).structured
    gradient = _derivative(model, spans, batch, weights)
    places = [(text, word) for text, units in enumerate(texts) for word in units.words]
    sums: list[dict[tuple[int, int], float]] = [defaultdict(float) for _ in texts]
    for above, below, value in zip(
        arcs.heads.tolist(), arcs.dependents.tolist(), gradient.tolist(), strict=True
    ):
        (text, head), (_, dependent) = places[above], places[below]
        sums[text][head, dependent] += value
    for of_text in sums:
        yield [WordArc(*arc, value) for arc, value in of_text.items()]


def _induced_arcs(
    model: NeuralModel, words: Tensor, batch: Batch, texts: list[Units]
) -> Iterator[list[WordArc]]:
    lengths, encoder = batch.structure.lengths, model.network.encoder
    assert isinstance(encoder, InducedDepGCN)
    with torch.no_grad():
        arcs, roots = encoder.marginals(words, lengths)
    weights = arcs.clone().requires_grad_()
    states = encoder.propagate(words, weights, Padding(lengths))
    gradient = _derivative(model, max_pool(states, batch.spans), batch, weights)
    windows = encoder.windows(lengths).owners.cpu().split(lengths.tolist())
    for text, units in enumerate(texts):
        own = slice(len(units))
        pieces = F.one_hot(torch.tensor(units.words)).to(arcs.dtype)  # [unit, word]
        shares = pieces / pieces.sum(0)  # a word's choice of head is the mean of its units'
        tree = _decoded(
            pieces.T @ arcs[text, own, own].cpu() @ shares,
            roots[text, own].cpu() @ shares,
            windows[text][pieces.argmax(0)],
        )
        saliency = (pieces.T @ gradient[text, own, own] @ pieces).numpy()
        yield [WordArc(*arc, float(saliency[arc])) for arc in tree]


def _decoded(arcs: Tensor, roots: Tensor, windows: Tensor) -> Iterator[tuple[int, int]]:
    """(head, dependent) of the best tree in each window; `windows` holds each word's."""
    _, firsts, sizes = np.unique(windows.numpy(), return_index=True, return_counts=True)
    for first, size in zip(firsts.tolist(), sizes.tolist(), strict=True):
        own = slice(first, first + size)
        for word, head in enumerate(decode_tree(arcs[own, own], roots[own]).tolist()):
            if head != ROOT:
                yield first + head, first + word

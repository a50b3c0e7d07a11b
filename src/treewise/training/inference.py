"""A model's probabilities for every query of a set of examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from treewise.config.run import Run
from treewise.features.batching import Batcher
from treewise.nn.model import SpanModel
from treewise.training.mixed_precision import mixed_precision


@dataclass(frozen=True)
class Threshold:
    """A label wins over `fallback` only with more than this share of their two probabilities.
    Where a span may have several labels, each needs a probability above it."""

    value: float
    fallback: int


@dataclass(frozen=True)
class Posteriors:
    """Each is [queries, labels], in the order of the examples."""

    structured: np.ndarray
    flat: np.ndarray | None
    one_label: bool = False  # even where the task allows a span none or several
    threshold: Threshold | None = None

    @classmethod
    def mean(cls, members: Sequence["Posteriors"]) -> "Posteriors":
        flats = [member.flat for member in members if member.flat is not None]
        structured = sum(member.structured for member in members) / np.float32(len(members))
        flat = np.mean(flats, axis=0) if flats else None
        return cls(np.asarray(structured), flat, members[0].one_label)

    def best(self) -> np.ndarray:
        """Each query's label, if it is to have one."""
        odds = np.ones(self.structured.shape[1], np.float32)
        if self.threshold:
            odds[self.threshold.fallback] = self.threshold.value / (1 - self.threshold.value)
        return np.asarray((self.structured * odds).argmax(1))

    def margins(self, labels: np.ndarray) -> np.ndarray:
        """The structure margin at each query's label; NaN without a flat view or for label -1."""
        if self.flat is None:
            return np.full(len(labels), np.nan)
        at = np.arange(len(labels)), labels
        structured, flat = (
            np.log(np.maximum(view[at], np.finfo(np.float32).tiny), dtype=float)
            for view in (self.structured, self.flat)
        )
        return np.where(labels >= 0, structured - flat, np.nan)


@torch.inference_mode()
def infer(model: SpanModel, batcher: Batcher, run: Run, flat: bool = False) -> Posteriors:
    """`flat` asks for the flat view too, which a run has only if its loss trained it."""
    model.eval()
    device, flat = next(model.parameters()).device, flat and run.objective.trains_flat_view
    shape = len(batcher.encoded.tables["queries"]), len(batcher.vocabulary.labels)
    views = [np.zeros(shape, np.float32) for _ in range(1 + flat)]
    for examples in batcher.groups(4 * run.training.batch_size, run.training.batch_tokens):
        with mixed_precision(device, run):
            logits = model(batcher.batch(examples).to(device), flat=flat)
        rows, _ = batcher.encoded.positions("queries", examples)
        for view, values in zip(views, (logits.structured, logits.flat), strict=False):
            view[rows] = model.head.probabilities(values.float()).cpu().numpy()
    return Posteriors(views[0], views[1] if flat else None, run.training.one_label)

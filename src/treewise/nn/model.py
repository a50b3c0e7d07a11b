"""Words, then spans, then decisions: the one shape that every task and encoder fits."""

from typing import ClassVar, Protocol

import torch
from torch import Tensor, nn

from treewise.features.batch import Batch
from treewise.nn.heads import Head
from treewise.nn.segments import first_rows
from treewise.nn.views import Views


class Objective(Protocol):
    trains_flat_view: ClassVar[bool]

    def __call__(self, log_likelihoods: Views, hinged: Tensor) -> Tensor: ...


class SpanModel(nn.Module):
    def __init__(self, words: nn.Module, encoder: nn.Module, head: Head) -> None:
        super().__init__()
        self.words, self.encoder, self.head = words, encoder, head

    def forward(self, batch: Batch, flat: bool = True) -> Views:
        """Logits [Q, labels] under each view; the flat ones only if asked for."""
        return self._logits(self._vectors(batch, flat), batch)

    def loss(
        self,
        batch: Batch,
        objective: Objective,
        pooled_l2: float = 0.0,
        class_weights: Tensor | None = None,
    ) -> Tensor:
        """A mean over decisions, or in SRL over predicates.

        `pooled_l2` weighs the squared norm of the whole-text vectors that a decision reads
        (Zhang et al., 2018), averaged over the views that the loss trains.
        """
        vectors = self._vectors(batch, flat=objective.trains_flat_view)
        flat, structured = self._logits(vectors, batch)
        log_likelihoods = Views(
            None if flat is None else self.head.log_likelihood(flat, batch.targets),
            self.head.log_likelihood(structured, batch.targets),
        )
        losses = objective(log_likelihoods, self.head.hinged(batch.targets))
        if class_weights is not None:
            losses = losses * _weights_of(batch.targets, class_weights)
        if pooled_l2:
            norms = torch.stack([view.square().sum(1) for view in vectors if view is not None])
            penalties = norms.mean(0) * _is_whole_text(batch)
            losses = losses + pooled_l2 * penalties[batch.queries].sum(1)
        return losses.sum() / max(1, self.head.instances(batch.queries))

    def _vectors(self, batch: Batch, flat: bool) -> Views:
        views = self.encoder(self.words(batch.words), batch.structure, batch.spans, flat)
        return views if flat else Views(None, views.structured)

    def _logits(self, vectors: Views, batch: Batch) -> Views:
        structured = self.head(vectors.structured, batch.queries)
        if vectors.flat is None:
            return Views(None, structured)
        if vectors.flat is vectors.structured:
            return Views(structured, structured)
        return Views(self.head(vectors.flat, batch.queries), structured)


def _weights_of(targets: Tensor, class_weights: Tensor) -> Tensor:
    """[Q] A probe's decision takes the mean over its labels, or 1 if it has none."""
    if targets.dim() == 1:
        return class_weights[targets]
    counts = targets.sum(1)
    return ((targets * class_weights).sum(1) / counts).where(counts > 0, 1.0)


def _is_whole_text(batch: Batch) -> Tensor:
    """[S] No span crosses texts, so it is enough that it starts and ends where some text does."""
    lengths, spans = batch.structure.lengths, batch.spans
    return torch.isin(spans.starts, first_rows(lengths)) & torch.isin(spans.ends, lengths.cumsum(0))

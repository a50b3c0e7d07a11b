"""The structure-aware SCH loss (Wang et al., 2020, Section 3) and its two controls."""

import torch
from torch import Tensor
from torch.nn import functional as F

from treewise.nn.segments import full_precision
from treewise.nn.views import Views


def sch_loss(
    flat_logits: Tensor, structured_logits: Tensor, target: Tensor, margin: float
) -> Tensor:
    """Eq. 12, averaged over the batch: max(CE_flat, margin + CE_structured) for each example.

    Args:
        flat_logits: [batch, labels] from a view that has seen no structure
        structured_logits: [batch, labels] from the same head, with the structure
        target: [batch] labels
        margin: the paper's delta
    """
    flat = label_log_likelihood(flat_logits, target)
    return _sch(flat, label_log_likelihood(structured_logits, target), margin).mean()


def label_log_likelihood(logits: Tensor, target: Tensor) -> Tensor:
    """log softmax(logits)[target]: [Q, labels] -> [Q]"""
    return F.log_softmax(full_precision(logits), 1).gather(1, target[:, None]).squeeze(1)


def decision_losses(name: str, log_likelihoods: Views, hinged: Tensor, margin: float) -> Tensor:
    """The loss `ce`, `sch` or `joint` of each decision [Q], from log p(y) under each view.

    Under `sch`, a decision that is not `hinged` gets plain cross-entropy in both views.
    """
    flat, structured = log_likelihoods
    if name == "ce":
        return -structured  # Eq. 10
    assert flat is not None, f"the {name} loss needs the flat view"
    joint = -flat - structured
    if name == "joint":
        return joint
    if name == "sch":
        return torch.where(hinged, _sch(flat, structured, margin), joint)
    raise ValueError(f"There is no loss {name!r}; choose ce, sch or joint.")


def _sch(flat: Tensor, structured: Tensor, delta: float) -> Tensor:
    structure_margin = structured - flat
    return -flat + (delta - structure_margin).relu()  # Eq. 11-12

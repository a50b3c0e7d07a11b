"""The structure-aware SCH loss (Wang et al., 2020, Section 3)."""

from torch import Tensor
from torch.nn import functional as F

from treewise.nn.segments import full_precision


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
    return comparative_hinge(flat, label_log_likelihood(structured_logits, target), margin).mean()


def label_log_likelihood(logits: Tensor, target: Tensor) -> Tensor:
    """log softmax(logits)[target]: [Q, labels] -> [Q]"""
    return F.log_softmax(full_precision(logits), 1).gather(1, target[:, None]).squeeze(1)


def comparative_hinge(flat: Tensor, structured: Tensor, delta: float) -> Tensor:
    """Each decision's SCH loss [Q], from log p(y) under each view."""
    structure_margin = structured - flat
    return -flat + (delta - structure_margin).relu()  # Eq. 11-12

"""Graph attention (Veličković et al., 2018) over constituents."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from treewise.features.batch import Forest
from treewise.nn.constituents import LayeredEncoder, tree_edges
from treewise.nn.segments import segment_softmax, segment_sum

_ATTENTION_HEADS = 4  # fewer where that does not divide the size


class GATLayer(nn.Module):
    """For each head, h'_v = ELU(sum_u a_vu W h_u), a_v = softmax(LeakyReLU(w . [W h_v; W h_u]))."""

    def __init__(self, size: int) -> None:
        super().__init__()
        heads = math.gcd(size, _ATTENTION_HEADS)
        self.transform = nn.Linear(size, size, bias=False)
        self.as_receiver = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, size // heads)))
        self.as_sender = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, size // heads)))

    def forward(self, states: Tensor, senders: Tensor, receivers: Tensor) -> Tensor:
        messages = self.transform(states).unflatten(
            1, self.as_sender.shape
        )  # [N, heads, d / heads]
        scores = (messages * self.as_receiver).sum(2).index_select(0, receivers)
        scores = scores + (messages * self.as_sender).sum(2).index_select(0, senders)
        weights = segment_softmax(F.leaky_relu(scores, 0.2), receivers, len(states))  # [E, heads]
        sent = weights[:, :, None] * messages.index_select(0, senders)
        return F.elu(segment_sum(sent.flatten(1), receivers, len(states)))


class GAT(LayeredEncoder):
    """A node attends to itself, its parent and its children."""

    siblings = False

    def new_layer(self, size: int) -> nn.Module:
        return GATLayer(size)

    def graph(self, forest: Forest) -> dict[str, Tensor]:
        first, second = tree_edges(forest, self.siblings)
        loops = torch.arange(len(forest.starts), device=first.device)
        return {
            "senders": torch.cat([loops, first, second]),
            "receivers": torch.cat([loops, second, first]),
        }


class SiblingGAT(GAT):
    """A node attends to its sibling too."""

    siblings = True

"""Gated, direction-specific convolution over constituents (Marcheggiani and Titov, 2020)."""

import torch
from torch import Tensor, nn

from treewise.features.batch import Forest
from treewise.nn.constituents import LayeredEncoder, tree_edges
from treewise.nn.convolution import GCNLayer


class GCN(LayeredEncoder):
    """Edges join parents and children."""

    siblings = False

    def new_layer(self, size: int) -> nn.Module:
        return GCNLayer(size, edge_kinds=2 if self.siblings else 1, layer_norm=True)

    def graph(self, forest: Forest) -> dict[str, Tensor]:
        heads, dependents = tree_edges(forest, self.siblings)
        joins_siblings = torch.arange(len(heads), device=heads.device) >= 2 * len(forest.parents)
        return {"heads": heads, "dependents": dependents, "kinds": joins_siblings.long()}


class SiblingGCN(GCN):
    """Siblings are joined too, with a matrix and a gate for each of the two directions."""

    siblings = True

"""What the encoders of constituency trees share: how nodes start, and how spans are read."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from treewise.features.batch import Forest, Spans, Structure
from treewise.nn.dropout import Dropout
from treewise.nn.pooling import SpanAttention, normalised_projection
from treewise.nn.segments import full_precision, pool
from treewise.nn.views import Views


class ConstituentEncoder(nn.Module):
    """Step 2 of Zhou et al. (2022). A subclass says in `encode` how the nodes inform each other.

    A span's flat view is the state that it would start from as a node without a tag. Its
    structured view is the maximum over its nodes: that has no parameter, so it also serves spans
    of several nodes when training saw only constituents. `tag_size` 0 leaves the tags out.
    """

    def __init__(
        self, input_size: int, node_size: int, tag_count: int, tag_size: int, dropout: float
    ) -> None:
        super().__init__()
        self.output_size, self.tag_size = node_size, tag_size
        self.dropout = Dropout(dropout)
        self.attention = SpanAttention(input_size)
        self.tags = nn.Embedding(tag_count, tag_size) if tag_size else None
        self.to_hidden = normalised_projection(input_size + tag_size, node_size)

    def forward(
        self, words: Tensor, structure: Structure, spans: Spans, flat: bool = True
    ) -> Views:
        forest = structure.forest
        assert forest is not None, "a constituent encoder needs a forest"
        assert spans.nodes is not None and spans.owners is not None, "spans need their nodes"
        words = self.dropout(words)
        features = self.attention(words, forest.starts, forest.ends)
        if self.tags is not None:
            features = torch.cat([features, self.tags(forest.tags)], 1)
        nodes = self.encode(full_precision(self.to_hidden(features)), features, forest)
        structured = pool(nodes, spans.nodes, spans.owners, len(spans.starts))
        if not flat:
            return Views(None, structured)
        untagged = F.pad(self.attention(words, spans.starts, spans.ends), (0, self.tag_size))
        return Views(self.to_hidden(untagged), structured)

    def encode(self, hidden: Tensor, features: Tensor, forest: Forest) -> Tensor:
        """The nodes' last states [N, d], from their first ones and the [s; tag] those came from."""
        raise NotImplementedError


class LayeredEncoder(ConstituentEncoder):
    """Residual layers that update all nodes at once."""

    def __init__(
        self,
        input_size: int,
        node_size: int,
        tag_count: int,
        tag_size: int,
        dropout: float,
        tree_layers: int,
    ) -> None:
        super().__init__(input_size, node_size, tag_count, tag_size, dropout)
        self.layers = nn.ModuleList(self.new_layer(node_size) for _ in range(tree_layers))

    def encode(self, hidden: Tensor, features: Tensor, forest: Forest) -> Tensor:
        graph = self.graph(forest)
        for layer in self.layers:
            hidden = hidden + layer(self.dropout(hidden), **graph)
        return hidden

    def new_layer(self, size: int) -> nn.Module:
        raise NotImplementedError

    def graph(self, forest: Forest) -> dict[str, Tensor]:
        """The arguments that a layer takes besides the states."""
        raise NotImplementedError


def tree_edges(forest: Forest, siblings: bool) -> tuple[Tensor, Tensor]:
    """Both ends [E] of the edges: parent to left, parent to right and perhaps left to right."""
    pairs = [(forest.parents, forest.lefts), (forest.parents, forest.rights)]
    if siblings:
        pairs.append((forest.lefts, forest.rights))
    return torch.cat([pair[0] for pair in pairs]), torch.cat([pair[1] for pair in pairs])

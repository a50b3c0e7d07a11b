"""A transformer that is trained with the rest of the model."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from treewise.features.batch import Words
from treewise.nn.dropout import Dropout
from treewise.nn.segments import full_precision, pool

MARKERS = "[]{}"  # what the four entity markers start as
# Past this many pieces, a batch's activations are computed twice rather than kept.
_PIECES_IN_MEMORY = 2048


class TunedWords(nn.Module):
    """Each unit's mean piece in the last layer, joined with its tags, then a linear map.

    `sizes` is as in `TransformerWords`. The transformer learns at `rate`.
    """

    def __init__(
        self,
        transformer: Any,
        rate: float,
        projection_size: int,
        sizes: dict[str, tuple[int, int]],
        dropout: float,
    ) -> None:
        super().__init__()
        self.output_size = projection_size
        self.transformer = transformer
        transformer.own_rate = rate
        for module in transformer.modules():
            for name, child in module.named_children():
                if type(child) is nn.Dropout:
                    setattr(module, name, Dropout(child.p))
        pieces = transformer.get_input_embeddings()
        pieces.sparse = True  # the table is up to half of the model, and a batch reads little of it
        self.markers = nn.Parameter(torch.zeros(len(MARKERS), pieces.embedding_dim))
        self.embeddings = nn.ModuleDict({key: nn.Embedding(*sizes[key]) for key in sorted(sizes)})
        self.dropout = Dropout(dropout)
        width = transformer.config.hidden_size + sum(width for _, width in sizes.values())
        self.projection = nn.Linear(width, projection_size)

    @torch.no_grad()
    def start_from(self, pretrained: nn.Module, marker_ids: list[int]) -> None:
        self.transformer.load_state_dict(pretrained.state_dict())
        self.markers.copy_(self.transformer.get_input_embeddings()(torch.tensor(marker_ids)))

    def forward(self, words: Words) -> Tensor:
        pieces = words.pieces
        assert pieces is not None, "a fine-tuned transformer needs word pieces"
        inputs = self.transformer.get_input_embeddings()(pieces.ids.clamp(min=0))
        is_marker = pieces.ids < 0
        inputs = inputs.index_put((is_marker,), self.markers[-1 - pieces.ids[is_marker]])
        types = pieces.types if pieces.types.any() else None  # not every model takes them
        step = max(1, _PIECES_IN_MEMORY // inputs.shape[1])
        parts = [slice(start, start + step) for start in range(0, len(inputs), step)]
        read = _recomputed if len(parts) > 1 and torch.is_grad_enabled() else _last_layer
        states = torch.cat(
            [
                read(self.transformer, inputs[part], pieces.mask[part], _cut(types, part))
                for part in parts
            ]
        )
        owners = torch.repeat_interleave(pieces.counts)
        shares = 1 / pieces.counts.index_select(0, owners).to(self.markers.dtype)
        means = pool(states.flatten(0, 1), pieces.cells, owners, len(pieces.counts), shares)
        tags = [table(words.ids[key]) for key, table in self.embeddings.items()]
        return full_precision(self.projection(self.dropout(torch.cat([means, *tags], 1))))


def _cut(types: Tensor | None, part: slice) -> Tensor | None:
    return None if types is None else types[part]


def _last_layer(transformer: Any, inputs: Tensor, mask: Tensor, types: Tensor | None) -> Tensor:
    typed = {} if types is None else {"token_type_ids": types}
    return transformer(inputs_embeds=inputs, attention_mask=mask, **typed).last_hidden_state


def _recomputed(transformer: Any, inputs: Tensor, mask: Tensor, types: Tensor | None) -> Tensor:
    return checkpoint(_last_layer, transformer, inputs, mask, types, use_reentrant=False)

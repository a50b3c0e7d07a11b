import torch
from torch import Tensor, nn

from treewise.features.batch import Spans, Structure
from treewise.nn.pooling import max_pool
from treewise.nn.segments import segment_sum
from treewise.nn.views import Views


class ReadsItsHead(nn.Module):
    """Each word also reads its head."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.output_size = size
        self.combine = nn.Linear(2 * size, size)

    def forward(
        self, words: Tensor, structure: Structure, spans: Spans, flat: bool = True
    ) -> Views:
        """Words [T, size] -> both views of the spans, each [S, size]."""
        arcs = structure.arcs
        heads = segment_sum(words.index_select(0, arcs.heads), arcs.dependents, len(words))
        mixed = words + self.combine(torch.cat([words, heads], 1)).relu()
        return Views(max_pool(words, spans) if flat else None, max_pool(mixed, spans))

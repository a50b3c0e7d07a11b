"""Dropout whose masks are cheap on a CPU, where torch draws one random number per element."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


class Dropout(nn.Dropout):
    """Cuts each 64-bit draw into four 16-bit ones, so `p` is rounded to a multiple of 2^-16."""

    def forward(self, values: Tensor) -> Tensor:
        dropped = round(self.p * _LEVELS)
        if not (self.training and values.is_cpu and 0 < dropped < _LEVELS):
            return super().forward(values)
        count = values.numel()
        bits = values.new_empty(count // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[:count].view(values.shape)
        kept = draws.ge_(dropped - _LEVELS // 2).to(values.dtype)
        return values * kept.mul_(_LEVELS / (_LEVELS - dropped))

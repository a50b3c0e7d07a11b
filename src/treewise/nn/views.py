"""What every encoder returns."""

from typing import NamedTuple

from torch import Tensor


class Views(NamedTuple):
    """Two views of the same spans, or of the same decisions."""

    flat: Tensor | None  # has seen no tree and no tag; may be None where it was not asked for
    structured: Tensor

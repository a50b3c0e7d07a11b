"""Does syntax help this task, by how much, and on which examples?

Public are `load`, `nn` and `TreewiseError`. The first two import torch, so they load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from treewise.errors import TreewiseError

if TYPE_CHECKING:
    from treewise import nn
    from treewise.serving.predictor import load

    __version__: str

__all__ = ["TreewiseError", "__version__", "load", "nn"]


def __getattr__(name: str) -> Any:
    if name == "load":
        return import_module("treewise.serving.predictor").load
    if name == "nn":
        return import_module("treewise.nn")
    if name == "__version__":
        return import_module("importlib.metadata").version("treewise")
    raise AttributeError(f"module 'treewise' has no attribute {name!r}")

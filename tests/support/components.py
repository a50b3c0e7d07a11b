"""The built-in encoders, before any test has added one."""

from treewise.components import Encoder
from treewise.components.registry import is_built_in, named

MODELS = {name: encoder for name, encoder in named(Encoder).items() if is_built_in(encoder)}

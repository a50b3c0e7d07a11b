"""Plain torch modules. These work on bare tensors, in any model; see docs/modules.md."""

from treewise.nn.arborescence import decode_tree
from treewise.nn.convolution import GCNLayer
from treewise.nn.htnn import HTNNLayer
from treewise.nn.losses import sch_loss
from treewise.nn.matrix_tree import tree_marginals

__all__ = ["GCNLayer", "HTNNLayer", "decode_tree", "sch_loss", "tree_marginals"]

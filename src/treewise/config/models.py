"""The registry of encoders. It names their classes, so that planning need not import torch."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Model:
    title: str
    encoder: str  # "module:Class" in treewise.nn, built as Class(input_size, **options)
    structure: Literal["none", "dependencies", "induced", "constituents"]
    # The settings that the encoder takes; no others enter its runs' identity. `tag_count` is
    # not a setting: it comes from the data.
    options: tuple[str, ...] = ()

    @property
    def structured(self) -> bool:
        return self.structure != "none"


_ARCS = ("gcn_layers", "edge_dropout", "dropout")
_NODES = ("node_size", "tag_count", "tag_size", "dropout")
_LAYERS = (*_NODES, "tree_layers")

MODELS: dict[str, Model] = {
    "bilstm": Model("BiLSTM", "pooling:MaxPooling", "none"),
    "depgcn-in": Model(
        "DepGCN-In", "depgcn:InducedDepGCN", "induced", (*_ARCS, "sample_heads", "window")
    ),
    "depgcn-ex": Model("DepGCN-Ex", "depgcn:DepGCN", "dependencies", _ARCS),
    "pooling": Model("Pooling", "pooling:AttentionPooling", "none", ("node_size", "dropout")),
    "treelstm": Model("TreeLSTM", "treelstm:TreeLSTM", "constituents", _NODES),
    "bi-treelstm": Model("Bi-TreeLSTM", "treelstm:BiTreeLSTM", "constituents", _NODES),
    "sentibert": Model("SentiBERT", "sentibert:SentiBERT", "constituents", _LAYERS),
    "gat": Model("GAT", "gat:GAT", "constituents", _LAYERS),
    "gcn": Model("GCN", "gcn:GCN", "constituents", _LAYERS),
    "gat-sib": Model("GAT-sib", "gat:SiblingGAT", "constituents", _LAYERS),
    "gcn-sib": Model("GCN-sib", "gcn:SiblingGCN", "constituents", _LAYERS),
    "htnn": Model("HTNN", "htnn:HTNN", "constituents", (*_LAYERS, "compose", "aggregate")),
}

LOSSES = ("ce", "sch", "joint")

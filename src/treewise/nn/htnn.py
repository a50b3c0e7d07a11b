"""Hypertree neural networks (Zhou, Liu and Tu, 2022).

A hyperedge joins a parent, its left child and its right child: the roles p, l and r.
"""

from typing import Literal, get_args

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from treewise.features.batch import Forest
from treewise.nn.constituents import ConstituentEncoder
from treewise.nn.dropout import Dropout
from treewise.nn.pooling import normalised_projection
from treewise.nn.segments import full_precision, pool, segment_softmax

ComposeForm = Literal["paper", "layernorm"]
AggregateForm = Literal["attention", "mean", "attention-composed"]


class Compose(nn.Module):
    """Step 3: each member t of a hyperedge is computed from the other two, a and b.

        gate = W_gate h_t + U_gate[a] h_a + U_gate[b] h_b + bias    for i, o, u, f_a and f_b
        c'   = sigmoid(i) tanh(u) + sigmoid(f_a) c_a + sigmoid(f_b) c_b
        h'   = sigmoid(o) tanh(c')

    The gates are i, o, u, f_p, f_l and f_r. Each has one W and a U for each role: 24 matrices.
    The form of the authors' code, `layernorm`, has no bias, passes c' through LayerNorm and
    LeakyReLU, and has h' = sigmoid(o) c'.
    """

    def __init__(self, size: int, form: ComposeForm) -> None:
        super().__init__()
        self.W = nn.Linear(size, 6 * size, bias=form == "paper")
        self.U = nn.ModuleList(nn.Linear(size, 6 * size, bias=False) for _ in "plr")
        self.norm = nn.LayerNorm(size) if form == "layernorm" else None

    def forward(self, h: Tensor, c: Tensor, members: Tensor) -> tuple[Tensor, Tensor]:
        """h and c [N, d] -> h' and c' [3H, d] of the members [3, H]."""

        def by_role(nodes: Tensor) -> tuple[Tensor, ...]:
            return nodes.index_select(0, members.flatten()).unflatten(0, members.shape).unbind()

        as_target, cells = by_role(self.W(h)), by_role(c)
        as_other = [U(member) for U, member in zip(self.U, by_role(h), strict=True)]
        new_h, new_c = [], []
        for t, a, b in (0, 1, 2), (1, 0, 2), (2, 0, 1):
            gates = (as_target[t] + as_other[a]).add_(as_other[b])  # [H, 6d]
            i, o, u, *f = full_precision(gates).chunk(6, 1)
            cell = i.sigmoid() * u.tanh()
            cell = cell.addcmul_(f[a].sigmoid(), cells[a]).addcmul_(f[b].sigmoid(), cells[b])
            if self.norm is not None:
                cell = F.leaky_relu(self.norm(cell))
            new_h.append(o.sigmoid() * (cell.tanh() if self.norm is None else cell))
            new_c.append(cell)
        return torch.cat(new_h), torch.cat(new_c)


class Aggregate(nn.Module):
    """Step 4: a node's new state is a mix of its previous one x_0 and its composed ones x_1, x_2.

        x' = sum_i a_i x_i    a = softmax(v . tanh(W [x_0; x_i]))

    `mean` weighs them equally. `attention-composed` mixes in x_0 only if there is nothing else.
    """

    def __init__(self, size: int, form: AggregateForm) -> None:
        super().__init__()
        self.form = form
        if form != "mean":
            # The two halves of W.
            self.query = nn.Linear(size, size, bias=False)
            self.key = nn.Linear(size, size, bias=False)
            self.v = nn.Linear(size, 1, bias=False)

    def forward(self, previous: Tensor, composed: Tensor, members: Tensor) -> Tensor:
        """Previous [N, d] and composed [3H, d] states -> [N, d]."""
        count, members = len(previous), members.flatten()
        nodes, own = torch.arange(count, device=members.device), previous
        if self.form == "attention-composed":
            nodes = nodes[members.bincount(minlength=count) == 0]
            own = previous.index_select(0, nodes)
        owners, states = torch.cat([nodes, members]), torch.cat([own, composed])
        if self.form == "mean":
            scores = states.new_zeros(len(states), 1)
        else:
            queries = self.query(previous).index_select(0, owners)
            scores = self.v(queries.add_(self.key(states)).tanh_())
        weights = segment_softmax(scores.squeeze(1), owners, count)
        owners, order = owners.sort(stable=True)
        return pool(states, order, owners, count, weights[order])


class HTNNLayer(nn.Module):
    """One layer: all hyperedges compose at once, then every node aggregates.

    `dropout` acts on the h that the composition reads.
    """

    def __init__(
        self,
        size: int,
        compose: ComposeForm = "paper",
        aggregate: AggregateForm = "attention",
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        for form, forms in (compose, get_args(ComposeForm)), (aggregate, get_args(AggregateForm)):
            if form not in forms:
                raise ValueError(f"There is no form {form!r}; choose from {', '.join(forms)}.")
        self.dropout = Dropout(dropout)
        self.compose = Compose(size, compose)
        self.aggregate = Aggregate(size, aggregate)

    def forward(
        self, h: Tensor, c: Tensor, parents: Tensor, lefts: Tensor, rights: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The nodes' next h and c [N, d]. Hyperedge i joins parents[i], lefts[i] and rights[i]."""
        members = torch.stack([parents, lefts, rights])
        new_h, new_c = self.compose(self.dropout(h), c, members)
        # c goes through the same parameters as h, and gets weights of its own.
        return self.aggregate(h, new_h, members), self.aggregate(c, new_c, members)

    def _last(self, h: Tensor, c: Tensor, members: Tensor) -> Tensor:
        """Only the next h, for the last layer, whose c nothing reads."""
        return self.aggregate(h, self.compose(self.dropout(h), c, members)[0], members)


class HTNN(ConstituentEncoder):
    def __init__(
        self,
        input_size: int,
        node_size: int,
        tag_count: int,
        tag_size: int,
        dropout: float,
        tree_layers: int,
        compose: ComposeForm = "paper",
        aggregate: AggregateForm = "attention",
    ) -> None:
        super().__init__(input_size, node_size, tag_count, tag_size, dropout)
        self.to_cell = normalised_projection(input_size + tag_size, node_size)
        self.layers = nn.ModuleList(
            HTNNLayer(node_size, compose, aggregate, dropout) for _ in range(tree_layers)
        )

    def encode(self, hidden: Tensor, features: Tensor, forest: Forest) -> Tensor:
        cell = full_precision(self.to_cell(features))
        members = torch.stack([forest.parents, forest.lefts, forest.rights])
        *inner, last = self.layers
        for layer in inner:
            hidden, cell = layer(hidden, cell, *members)
        assert isinstance(last, HTNNLayer)
        return last._last(hidden, cell, members)

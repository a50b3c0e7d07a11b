"""The slow, obvious version of each module in treewise.nn: one node at a time, from the equations.

They borrow the fast modules' parameters and none of their code.
"""

import itertools
from functools import cache

import torch
from torch.nn import functional as F


@cache
def all_trees(n):
    """[trees, n] heads of every single-root tree, where n stands for the root."""

    def is_tree(heads):
        ancestors = heads
        for _ in range(n):
            ancestors = [(*heads, n)[a] for a in ancestors]
        return heads.count(n) == 1 and set(ancestors) == {n}

    return torch.tensor([h for h in itertools.product(range(n + 1), repeat=n) if is_tree(h)])


def tree_scores(arcs, roots, trees):
    return torch.cat([arcs, roots[None]]).gather(0, trees).sum(1)


def enumerated_marginals(arcs, roots):
    n = len(roots)
    probabilities = tree_scores(arcs, roots, all_trees(n)).softmax(0)
    marginals = torch.einsum("t,tdh->hd", probabilities, F.one_hot(all_trees(n), n + 1).to(arcs))
    return marginals[:n], marginals[n]


def gcn_sums(layer, states, edges):
    """The sum in Eq. 6 at each node, over edges (head, dependent, weight, kind)."""
    size = states.shape[1]

    def message(sender, direction):
        rows, h = slice(direction * size, (direction + 1) * size), states[sender]
        gate = torch.sigmoid(h @ layer.gate.weight[direction] + layer.gate.bias[direction])
        return gate * (layer.transform.weight[rows] @ h + layer.transform.bias[rows])

    sums = [message(node, 0) for node in range(len(states))]
    for head, dependent, weight, kind in edges:
        sums[dependent] = sums[dependent] + weight * message(head, 2 * kind + 1)
        sums[head] = sums[head] + weight * message(dependent, 2 * kind + 2)
    return torch.stack(sums)


def depgcn(encoder, words, edges, spans):
    states = words
    for layer in encoder.layers:
        states = states + gcn_sums(layer, states, edges).relu()
    bounds = list(zip(spans.starts, spans.ends, strict=True))
    return tuple(torch.stack([h[i:j].max(0).values for i, j in bounds]) for h in (words, states))


def attention_pool(attention, words, start, end):
    span = words[start:end]
    return (span @ attention.score.weight[0]).softmax(0) @ span


def constituent_encoder(name, encoder, words, forest, spans):
    """The flat and structured views."""

    def features(start, end, tag):
        no_tag = tag is None or encoder.tags is None
        embedding = words.new_zeros(encoder.tag_size) if no_tag else encoder.tags.weight[tag]
        return torch.cat([attention_pool(encoder.attention, words, start, end), embedding])

    initial = list(map(features, forest.starts, forest.ends, forest.tags))
    h = [encoder.to_hidden(node) for node in initial]
    hyperedges = torch.stack([forest.parents, forest.lefts, forest.rights], 1).tolist()
    if name in _RESIDUAL_LAYERS:
        h = torch.stack(h)
        for layer in encoder.layers:
            h = h + _RESIDUAL_LAYERS[name](layer, h, hyperedges)
    else:
        c = [encoder.to_cell(node) for node in initial]
        h = torch.stack(_CELL_MODELS[name](encoder, h, c, hyperedges))
    bounds = zip(spans.starts, spans.ends, strict=True)
    flat = [encoder.to_hidden(features(start, end, None)) for start, end in bounds]
    structured = [h[spans.nodes[spans.owners == s]].max(0).values for s in range(len(flat))]
    return torch.stack(flat), torch.stack(structured)


def _edges(hyperedges, siblings):
    edges = [(p, child, 1, 0) for p, *children in hyperedges for child in children]
    return edges + [(left, right, 1, 1) for _, left, right in hyperedges if siblings]


def _gcn(layer, h, edges):
    sums = gcn_sums(layer, h, edges)
    return F.layer_norm(sums, sums.shape[1:], layer.norm.weight, layer.norm.bias).relu()


def _gat(layer, h, edges):
    matrices = layer.transform.weight.chunk(len(layer.as_sender))
    outputs = []
    for v in range(len(h)):
        neighbours = [v] + [a + b - v for a, b, _, _ in edges if v in (a, b)]
        heads = []
        for W, w in zip(matrices, torch.cat([layer.as_receiver, layer.as_sender], 1), strict=True):
            scores = torch.stack([w @ torch.cat([W @ h[v], W @ h[u]]) for u in neighbours])
            heads.append(F.leaky_relu(scores, 0.2).softmax(0) @ h[neighbours] @ W.T)
        outputs.append(F.elu(torch.cat(heads)))
    return torch.stack(outputs)


def _sentibert(layer, h, hyperedges):
    updates = list(torch.zeros_like(h))
    for parent, *children in hyperedges:
        weights = (h[children] @ layer.query(h[parent]) / h.shape[1] ** 0.5).softmax(0)
        updates[parent] = F.gelu(layer.combine[0](torch.cat([h[parent], weights @ h[children]])))
    return torch.stack(updates)


def _lstm_cell(cell, x, first, second):
    matrices = zip(cell.gates.weight.chunk(5), cell.gates.bias.chunk(5), strict=True)
    i, o, u, f_1, f_2 = (W @ torch.cat([x, first[0], second[0]]) + b for W, b in matrices)
    c = i.sigmoid() * u.tanh() + f_1.sigmoid() * first[1] + f_2.sigmoid() * second[1]
    return o.sigmoid() * c.tanh(), c


def _inside(encoder, h, c, hyperedges, node):
    for parent, *children in hyperedges:
        if parent == node:
            below = (_inside(encoder, h, c, hyperedges, child) for child in children)
            return _lstm_cell(encoder.inside, h[node], *below)
    return h[node], c[node]


def _outside(encoder, h, c, hyperedges, node):
    for parent, left, right in hyperedges:
        if node in (left, right):
            cell = encoder.left_outside if node == left else encoder.right_outside
            sibling = _inside(encoder, h, c, hyperedges, left + right - node)
            return _lstm_cell(cell, h[node], _outside(encoder, h, c, hyperedges, parent), sibling)
    return encoder.root_outside


def _treelstm(encoder, h, c, hyperedges):
    return [_inside(encoder, h, c, hyperedges, node)[0] for node in range(len(h))]


def _bi_treelstm(encoder, h, c, hyperedges):
    return [
        encoder.merge(torch.cat([inside, _outside(encoder, h, c, hyperedges, node)[0]]))
        for node, inside in enumerate(_treelstm(encoder, h, c, hyperedges))
    ]


def _compose(module, h, c, hyperedge, target):
    """(h', c') of the member whose role is `target`."""
    node, size = dict(zip("plr", hyperedge, strict=True)), len(h[0])
    a, b = (role for role in "plr" if role != target)

    def gate(name):
        first = size * ["i", "o", "u", "fp", "fl", "fr"].index(name)
        rows = slice(first, first + size)
        U = {role: module.U["plr".index(role)].weight[rows] for role in (a, b)}
        total = module.W.weight[rows] @ h[node[target]] + U[a] @ h[node[a]] + U[b] @ h[node[b]]
        return total + module.W.bias[rows] if module.norm is None else total

    cell = gate("i").sigmoid() * gate("u").tanh()
    cell = cell + sum(gate("f" + k).sigmoid() * c[node[k]] for k in (a, b))
    if module.norm is None:
        return gate("o").sigmoid() * cell.tanh(), cell
    cell = F.leaky_relu(F.layer_norm(cell, [size], module.norm.weight, module.norm.bias))
    return gate("o").sigmoid() * cell, cell


def _aggregate(module, previous, composed):
    without_previous = module.form == "attention-composed" and composed
    states = torch.stack(composed if without_previous else [previous, *composed])
    if module.form == "mean":
        return states.mean(0)
    W = torch.cat([module.query.weight, module.key.weight], 1)
    scores = [module.v.weight[0] @ torch.tanh(W @ torch.cat([previous, x])) for x in states]
    return torch.stack(scores).softmax(0) @ states


def _htnn(encoder, h, c, hyperedges):
    for layer in encoder.layers:
        composed = [[] for _ in h]
        for hyperedge in hyperedges:
            for role, node in zip("plr", hyperedge, strict=True):
                composed[node].append(_compose(layer.compose, h, c, hyperedge, role))
        h = [_aggregate(layer.aggregate, x, [s[0] for s in composed[n]]) for n, x in enumerate(h)]
        c = [_aggregate(layer.aggregate, x, [s[1] for s in composed[n]]) for n, x in enumerate(c)]
    return h


_RESIDUAL_LAYERS = {
    "gcn": lambda layer, h, hyperedges: _gcn(layer, h, _edges(hyperedges, False)),
    "gcn-sib": lambda layer, h, hyperedges: _gcn(layer, h, _edges(hyperedges, True)),
    "gat": lambda layer, h, hyperedges: _gat(layer, h, _edges(hyperedges, False)),
    "gat-sib": lambda layer, h, hyperedges: _gat(layer, h, _edges(hyperedges, True)),
    "sentibert": _sentibert,
}
_CELL_MODELS = {"treelstm": _treelstm, "bi-treelstm": _bi_treelstm, "htnn": _htnn}


def assert_same_function(fast, slow, inputs):
    """Equal outputs, and equal gradients of a random projection of them."""
    torch.testing.assert_close(tuple(fast), tuple(slow))
    generator = torch.Generator().manual_seed(0)
    directions = [torch.randn(out.shape, generator=generator, dtype=out.dtype) for out in fast]
    gradients = [
        torch.autograd.grad(tuple(outputs), inputs, directions, materialize_grads=True)
        for outputs in (fast, slow)
    ]
    torch.testing.assert_close(*gradients)

"""Synthetic batches and small models, built without the pipeline."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from treewise.components import Encoder, Loss
from treewise.components.registry import find
from treewise.features.batch import Arcs, Batch, Forest, Spans, Structure, Words
from treewise.nn.heads import HEADS
from treewise.nn.model import SpanModel
from treewise.nn.words import BiLSTMWords, TransformerWords

SIZES = {"word": (30, 6), "character": (10, 3), "ner": (4, 2)}
LABELS, TAGS, LAYERS, STATE_SIZE = 4, 5, 3, 7
ARITY = {"linear": 3, "mlp": 1, "pair": 2, "probe": 2, "biaffine": 2}
OPTIONS = {
    "gcn_layers": 2,
    "edge_dropout": 0.2,
    "dropout": 0.2,
    "sample_heads": False,
    "window": 1000,
    "node_size": 8,
    "tag_size": 3,
    "tree_layers": 2,
    "compose": "paper",
    "aggregate": "attention",
}


@dataclass
class Text:
    length: int
    seed: int = 0  # of the words and the labels
    tree_seed: int = 0
    chain: bool = False  # as deep as a tree can be


def loss_named(name: str, delta: float = 1.0) -> Loss:
    return find(Loss, name).of({"delta": delta})


def build_encoder(kind: type[Encoder] | str, input_size: int, **changes: Any) -> Any:
    component = find(Encoder, kind) if isinstance(kind, str) else kind
    own: Any = {key: v for key, v in (OPTIONS | changes).items() if key in component.model_fields}
    tags = TAGS if component.structure == "constituents" else 0  # these arcs have no labels
    return component.model_construct(**own).build(input_size, tags)  # tests go past the limits


def build_model(
    kind: type[Encoder] | str, head: str, seed: int = 0, transformer: bool = False, **changes: Any
) -> SpanModel:
    words: Any
    torch.manual_seed(seed)
    if transformer:
        words = TransformerWords(LAYERS, STATE_SIZE, 10, {"ner": SIZES["ner"]}, 0.2)
    else:
        words = BiLSTMWords(SIZES, 5, 0.2, 0.1, frozen=False, sparse=False)
    encoder = build_encoder(kind, words.output_size, **changes)
    return SpanModel(words, encoder, HEADS[head](encoder.output_size, ARITY[head], LABELS, 9, 0.2))


def build_batch(texts: Sequence[Text], head: str = "linear") -> Batch:
    """A text's spans are itself, a span that need not be a constituent, and its last word."""
    tables: list[list[Any]] = [[] for _ in range(6)]
    arcs, nodes, hyperedges, spans, members, queries = tables
    offset = 0
    for text in texts:
        trees, content = random.Random(text.tree_seed), random.Random(text.seed)
        end, first_node, first_span = offset + text.length, len(nodes), len(spans)
        order = trees.sample(range(offset, end), text.length)
        arcs += [
            (order[i - 1 if text.chain else trees.randrange(i)], order[i])
            for i in range(1, text.length)
        ]
        _grow(nodes, hyperedges, offset, end, trees, text.chain)
        start = content.randrange(offset, end)
        spans += [(offset, end), (start, content.randint(start + 1, end)), (end - 1, end)]
        members += [(first_span, node) for node in range(first_node, len(nodes))]
        for span in first_span + 1, first_span + 2:
            members += [(span, node) for node in _tiling(nodes, first_node, *spans[span])]
        rows = [(1, 0, 2), (1, 2, 0), (1, 1, 1), (2, 0, 1), (0, 1, 2)]
        queries += [[first_span + span for span in row[: ARITY[head]]] for row in rows]
        offset = end
    generators = [torch.Generator().manual_seed(text.seed) for text in texts]

    def draw(high: int, shape: Callable[[int], tuple[int, ...]]) -> Tensor:
        pairs = zip(texts, generators, strict=True)
        return torch.cat([torch.randint(high, shape(t.length), generator=g) for t, g in pairs])

    lengths = torch.tensor([text.length for text in texts])
    ids = {key: draw(count, lambda n: (n,)) for key, (count, _) in SIZES.items()}
    states = (draw(200, lambda n: (n, LAYERS, STATE_SIZE)) / 100 - 1).half()
    probe = head == "probe"
    return Batch(
        Words(lengths, ids, states),
        Structure(
            lengths, Arcs(*_columns(arcs, 2)), Forest(*_columns(nodes, 4), *_columns(hyperedges, 3))
        ),
        Spans(*_columns(spans, 2), *_columns(members, 2)),
        torch.tensor(queries),
        draw(2, lambda _: (5, LABELS)).float() if probe else draw(LABELS, lambda _: (5,)),
    )


def without_edges(batch: Batch) -> Batch:
    """As `trees: none` gives it: each unit and node is joined only to itself."""
    forest = batch.structure.forest
    assert forest is not None
    units, nodes = torch.arange(int(batch.words.lengths.sum())), torch.arange(len(forest.starts))
    forest = replace(forest, depths=0 * nodes, parents=nodes, lefts=nodes, rights=nodes)
    return replace(batch, structure=Structure(batch.words.lengths, Arcs(units, units), forest))


def _columns(rows: list[Any], width: int) -> Any:
    return torch.tensor(rows, dtype=torch.long).view(-1, width).T.contiguous()


def _grow(
    nodes: list[Any], hyperedges: list[Any], start: int, end: int, trees: random.Random, chain: bool
) -> None:
    """Appends one tree's nodes (start, end, tag, depth), parents first."""
    waiting, added = [len(nodes)], []
    nodes.append([start, end, trees.randrange(TAGS), 0])
    while waiting:
        parent = waiting.pop()
        start, end, _, depth = nodes[parent]
        if end - start > 1:
            cut = start + 1 if chain else trees.randrange(start + 1, end)
            added.append((parent, len(nodes), len(nodes) + 1))
            waiting += added[-1][1:]
            for span in (start, cut), (cut, end):
                nodes.append([*span, trees.randrange(TAGS), depth + 1])
    hyperedges += trees.sample(added, len(added))  # no encoder may rely on their order


def _tiling(nodes: list[Any], first_node: int, start: int, end: int) -> list[int]:
    tiles = []
    for node in sorted(range(first_node, len(nodes)), key=lambda n: (nodes[n][0], -nodes[n][1])):
        if nodes[node][0] == start and nodes[node][1] <= end:
            tiles.append(node)
            start = nodes[node][1]
    return tiles

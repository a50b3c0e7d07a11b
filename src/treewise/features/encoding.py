"""Turns one parsed example into rows of integers, with positions counted within the example."""

from collections import defaultdict
from dataclasses import dataclass, field

from treewise.common.tasks import TASKS
from treewise.config.features import FeatureSettings
from treewise.corpus.records import Example, Span, Tree, naming
from treewise.corpus.trees import tile
from treewise.features.structures import Constituents, arcs_of, constituents_of, unpruned
from treewise.features.symbols import symbols_of
from treewise.features.units import Units, units_of
from treewise.features.vocabulary import Vocabulary

Rows = dict[str, list[tuple[int, ...]]]


def table_widths(settings: FeatureSettings, vocabulary: Vocabulary) -> dict[str, int]:
    """The tables of an encoded example, and the number of columns in each."""
    return {
        "texts": 1,  # number of units
        "units": len(unit_kinds(vocabulary)),  # a symbol of each kind
        "arcs": 2,  # head unit, dependent unit
        "nodes": 4,  # first unit, end unit, tag, depth
        "edges": 3,  # parent node, left node, right node
        "spans": 2,  # first unit, end unit
        "members": 2,  # span, node
        "queries": len(TASKS[settings.task].reads) + 1,  # spans; 1 if all are constituents
        "labels": 2,  # query, label
        **({} if settings.prune is None else {"kept": 1}),  # a unit that pruning leaves
    }


def unit_kinds(vocabulary: Vocabulary) -> list[str]:
    return [kind for kind in vocabulary.symbols if kind != "tag"]


def encode(example: Example, settings: FeatureSettings, vocabulary: Vocabulary) -> Rows:
    with naming(example):
        encoder = _Encoder(example, settings, vocabulary, units_of(example, settings.units))
        for units in encoder.texts:
            encoder.add_text(units)
        if TASKS[settings.task].finds_spans:
            encoder.add_candidates()
        else:
            encoder.add_instances()
    return encoder.rows


@dataclass
class _Encoder:
    example: Example
    settings: FeatureSettings
    vocabulary: Vocabulary
    texts: list[Units]
    rows: Rows = field(default_factory=lambda: defaultdict(list))
    trees: list[Tree] = field(default_factory=list)
    extents: list[tuple[Span, range]] = field(default_factory=list)  # each text's units and nodes
    known_spans: dict[Span, tuple[int, bool]] = field(default_factory=dict)

    def add_text(self, units: Units) -> None:
        rows = self.rows
        first_unit, first_node = len(rows["units"]), len(rows["nodes"])
        symbols = symbols_of(self.example, units, self.settings)
        ids = [self.vocabulary.ids(kind, symbols[kind]) for kind in unit_kinds(self.vocabulary)]
        rows["texts"].append((len(units),))
        rows["units"] += zip(*ids, strict=True)
        arcs = arcs_of(units, self.settings, self.vocabulary.locality)
        if self.settings.prune is not None:
            entities = map(units.covering, self.example.instances[0].spans)
            kept = unpruned(units, entities, self.settings, self.vocabulary.locality)
            rows["kept"] += [(first_unit + unit,) for unit in sorted(kept)]
            arcs = [arc for arc in arcs if kept.issuperset(arc)]
        rows["arcs"] += [(first_unit + head, first_unit + dependent) for head, dependent in arcs]
        if self.settings.forest:
            found = constituents_of(units, self.settings, self.vocabulary.locality)
            self._add_tree(found, first_unit, first_node)
        self.extents.append(
            ((first_unit, len(rows["units"])), range(first_node, len(rows["nodes"])))
        )

    def _add_tree(self, found: Constituents, first_unit: int, first_node: int) -> None:
        tree = found.nodes
        self.trees.append(tree)
        self.rows["edges"] += [tuple(first_node + node for node in edge) for edge in found.edges]
        tags = self.vocabulary.ids("tag", tree.labels)
        self.rows["nodes"] += [
            (first_unit + start, first_unit + end, *rest)
            for (start, end), *rest in zip(tree.spans, tags, found.depths, strict=True)
        ]

    def add_instances(self) -> None:
        """One query for each distinct tuple of spans; a probe's may have several labels."""
        queries: dict[tuple[int, ...], int] = {}
        for instance in self.example.instances:
            read = [
                self._span(self.texts[0].covering(instance.spans[index]))
                if kind == "span"
                else (self._new_span(*self.extents[index]), True)
                for kind, index in TASKS[self.settings.task].reads
            ]
            row = (*(span for span, _ in read), int(all(is_node for _, is_node in read)))
            self._add_label(queries.setdefault(row, len(queries)), instance.label)
        self.rows["queries"] += queries

    def add_candidates(self) -> None:
        """SRL: one query for each predicate and node."""
        units, nodes = self.texts[0], self.trees[0].spans
        for node, span in enumerate(nodes):
            self.known_spans[span] = self._new_span(span, [node]), True
        roles = {
            tuple(map(units.covering, instance.spans)): instance.label
            for instance in self.example.instances
        }
        for predicate in dict.fromkeys(map(units.covering, self.example.predicates)):
            anchor, _ = self._span((predicate[0], predicate[0] + 1))
            for node, span in enumerate(nodes):
                self._add_label(len(self.rows["queries"]), roles.get((predicate, span)))
                self.rows["queries"].append((anchor, node, 1))

    def _add_label(self, query: int, label: str | None) -> None:
        if (number := self.vocabulary.label_id(label)) >= 0:
            self.rows["labels"].append((query, number))

    def _span(self, span: Span) -> tuple[int, bool]:
        """The row of a span of the first text, and whether it is a constituent."""
        if span not in self.known_spans:
            nodes = tile(self.trees[0], span) if self.trees else []
            self.known_spans[span] = self._new_span(span, nodes), len(nodes) == 1
        return self.known_spans[span]

    def _new_span(self, span: Span, nodes: list[int] | range) -> int:
        row = len(self.rows["spans"])
        self.rows["spans"].append(span)
        self.rows["members"] += [(row, node) for node in nodes]
        return row

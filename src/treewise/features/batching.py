"""Groups examples of like length, and joins each group into one flat batch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from treewise.common.tasks import TASKS
from treewise.config.features import FeatureSettings
from treewise.features.batch import Arcs, Batch, Forest, Spans, Structure, Words
from treewise.features.encoded import Encoded, Integers, firsts
from treewise.features.encoding import unit_kinds
from treewise.features.pieces import CutExamples
from treewise.features.symbols import RELATION
from treewise.features.vocabulary import Vocabulary

# Examples are sorted within pools of this many batches: little padding in the BiLSTM, and still
# other companions in every epoch.
_POOL_BATCHES = 40

# For each table, what its columns count; a batch shifts these to count across its examples.
_REFERENCES: dict[str, list[tuple[slice, str]]] = {
    "arcs": [(slice(0, 2), "units")],
    "kept": [(slice(0, 1), "units")],
    "nodes": [(slice(0, 2), "units")],
    "edges": [(slice(0, 3), "nodes")],
    "spans": [(slice(0, 2), "units")],
    "members": [(slice(0, 1), "spans"), (slice(1, 2), "nodes")],
    "queries": [(slice(0, -1), "spans")],
    "labels": [(slice(0, 1), "queries")],
}


@dataclass(frozen=True)
class Batcher:
    encoded: Encoded
    settings: FeatureSettings
    vocabulary: Vocabulary
    states: Callable[[int], np.ndarray] | None = None  # a frozen transformer's, of each text
    pieces: CutExamples | None = None  # for a fine-tuned transformer

    def groups(
        self,
        size: int,
        tokens: int,
        rng: np.random.Generator | None = None,
        constituents_only: bool = False,
        among: Integers | None = None,
    ) -> list[Integers]:
        """Batches of the examples that ask for a decision; shuffled if there is an `rng`."""
        lengths = self.pieces.lengths if self.pieces else self.encoded.sizes("units")
        owners = np.repeat(np.arange(len(lengths)), self.encoded.sizes("queries"))
        if constituents_only:
            owners = owners[self.encoded.tables["queries"][:, -1] == 1]
        examples = np.unique(owners) if among is None else np.intersect1d(owners, among)
        pool = max(len(examples), 1) if rng is None else size * _POOL_BATCHES
        if rng is not None:
            examples = rng.permutation(examples)
        groups: list[Integers] = []
        for start in range(0, len(examples), pool):
            rest = examples[start : start + pool]
            rest = rest[np.argsort(lengths[rest], kind="stable")]
            while len(rest):
                # Counted with padding, since the longest text of a batch bounds its memory.
                padded = lengths[rest[:size]] * np.arange(1, len(rest[:size]) + 1)
                fitting = max(int((padded <= tokens).sum()), 1)
                groups.append(rest[:fitting])
                rest = rest[fitting:]
        return groups if rng is None else [groups[i] for i in rng.permutation(len(groups))]

    def batch(self, examples: Integers, constituents_only: bool = False) -> Batch:
        rows = self._rows(examples)
        lengths = rows["texts"][:, 0]
        ids = dict(zip(unit_kinds(self.vocabulary), _columns(rows["units"]), strict=True))
        forest = None
        members: tuple[Tensor, ...] = ()
        if self.settings.forest:
            forest = Forest(*_columns(rows["nodes"]), *_columns(rows["edges"]))
            members = _columns(rows["members"])
        queries, targets = rows["queries"], self._targets(len(rows["queries"]), rows["labels"])
        if constituents_only:
            wanted = queries[:, -1] == 1
            queries, targets = queries[wanted], targets[wanted]
        heads, dependents = _columns(rows["arcs"])
        relations = ids.pop(RELATION)[dependents] if RELATION in ids else None
        kept = rows["kept"].flatten() if "kept" in rows else None
        pieces = self.pieces.batch(examples) if self.pieces else None
        return Batch(
            Words(lengths, ids, self._states(examples), pieces),
            Structure(lengths, Arcs(heads, dependents, labels=relations, kept=kept), forest),
            Spans(*_columns(rows["spans"]), *members),
            queries[:, :-1],
            targets,
        )

    def _rows(self, examples: Integers) -> dict[str, Tensor]:
        found = {name: self.encoded.positions(name, examples) for name in self.encoded.tables}
        rows = {}
        for name, (positions, counts) in found.items():
            values = self.encoded.tables[name][positions].astype(np.int64)
            for columns, counted in _REFERENCES.get(name, ()):
                values[:, columns] += np.repeat(firsts(found[counted][1]), counts)[:, None]
            rows[name] = torch.from_numpy(values)
        return rows

    def _targets(self, count: int, labels: Tensor) -> Tensor:
        queries, numbers = labels.unbind(1)
        if TASKS[self.settings.task].head == "probe":
            chosen = torch.zeros(count, len(self.vocabulary.labels))
            return chosen.index_put((queries, numbers), torch.tensor(1.0))
        return torch.zeros(count, dtype=torch.long).index_put((queries,), numbers)

    def _states(self, examples: Integers) -> Tensor | None:
        if self.states is None:
            return None
        texts, _ = self.encoded.positions("texts", examples)
        return torch.from_numpy(np.concatenate([self.states(text) for text in texts]))


def _columns(rows: Tensor) -> tuple[Tensor, ...]:
    return rows.T.contiguous().unbind()

"""Numbers for symbols and labels, and the pretrained vectors that go with them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.config.features import FeatureSettings
from treewise.corpus.locality import Locality
from treewise.corpus.records import NO_LABEL, Example, naming
from treewise.features.structures import fit_locality, tags_of
from treewise.features.symbols import PRETRAINED, symbols_of
from treewise.features.units import units_of

WordVectors = Mapping[str, NDArray[np.float32]]
UNKNOWN = ""


@dataclass(frozen=True)
class Vocabulary:
    symbols: dict[str, list[str]]  # by kind; entry 0 of each is the unknown symbol
    labels: list[str]  # of the training set; in SRL, entry 0 is "no argument"
    locality: Locality = field(default_factory=Locality, repr=False)  # if trees are drawn from it

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "Vocabulary":
        return cls(content["symbols"], content["labels"], Locality(**content.get("locality", {})))

    @cached_property
    def _ids(self) -> dict[str, dict[str, int]]:
        listed = self.symbols | {"label": self.labels}
        return {kind: {name: i for i, name in enumerate(names)} for kind, names in listed.items()}

    def ids(self, kind: str, symbols: Iterable[str]) -> list[int]:
        known = self._ids[kind]
        return [known.get(symbol, 0) for symbol in symbols]

    def label_id(self, label: str | None) -> int:
        """-1 for a label that training never saw, and for none."""
        return -1 if label is None else self._ids["label"].get(label, -1)


@dataclass(frozen=True)
class Pretrained:
    tables: dict[str, NDArray[np.float32]] = field(default_factory=dict)  # rows as in Vocabulary
    coverage: dict[str, float] = field(default_factory=dict)  # percent of training units


def build_vocabulary(
    splits: Mapping[str, list[Example]],
    settings: FeatureSettings,
    look_up: Callable[[Collection[str]], WordVectors] | None = None,
) -> tuple[Vocabulary, Pretrained]:
    """All symbols of the training set, and those of other splits that have a pretrained vector."""
    locality = fit_locality(splits["train"], settings)
    trained = count_symbols(splits["train"], settings, locality)
    symbols = {kind: [UNKNOWN, *sorted(counts)] for kind, counts in trained.items()}
    labels = sorted({i.label for example in splits["train"] for i in example.instances if i.label})
    if TASKS[settings.task].finds_spans:
        labels.insert(0, NO_LABEL)
    if look_up is None:
        return Vocabulary(symbols, labels, locality), Pretrained()

    others = (example for name in splits if name != "train" for example in splits[name])
    held_out = count_symbols(others, settings.model_copy(update={"forest": False}), locality)
    kinds = [kind for kind in PRETRAINED if kind in symbols]
    vectors = look_up({symbol for kind in kinds for symbol in (*trained[kind], *held_out[kind])})
    pretrained = Pretrained()
    for kind in kinds:
        fitting = (word for word in vectors if kind == "word" or len(word) == 1)
        symbols[kind] += sorted(word for word in fitting if word and word not in trained[kind])
        pretrained.tables[kind] = _table(symbols[kind], vectors, settings.reads != "parses")
        covered = sum(count for symbol, count in trained[kind].items() if symbol in vectors)
        pretrained.coverage[kind] = 100 * covered / trained[kind].total()
    return Vocabulary(symbols, labels, locality), pretrained


def count_symbols(
    examples: Iterable[Example], settings: FeatureSettings, locality: Locality
) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        with naming(example):
            for units in units_of(example, settings.units):
                for kind, symbols in symbols_of(example, units, settings).items():
                    counts[kind].update(symbols)
                if settings.forest:
                    counts["tag"].update(tags_of(units, settings, locality))
    return counts


def _table(symbols: list[str], vectors: WordVectors, fills: bool) -> NDArray[np.float32]:
    """Symbols without a vector get zeros or, if it `fills`, a fixed random one of like scale."""
    if not vectors:
        raise TreewiseError(
            "the pretrained vectors hold none of the corpus's words",
            "Check that they are for its language.",
        )
    found = np.stack([vectors[symbol] for symbol in sorted(vectors)[:10_000]])
    table = np.random.default_rng(0).standard_normal((len(symbols), found.shape[1]), np.float32)
    table *= found.std() if fills else 0
    table[0] = 0
    for row, symbol in enumerate(symbols):
        if row and symbol in vectors:
            table[row] = vectors[symbol]
    return table

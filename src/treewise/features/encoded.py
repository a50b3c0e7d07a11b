"""Many encoded examples as ragged arrays, from which a batch is cut without a Python loop."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from treewise.common.files import atomic_file, damaged
from treewise.config.features import FeatureSettings
from treewise.corpus.records import Example
from treewise.features.encoding import encode, table_widths
from treewise.features.vocabulary import Vocabulary

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Encoded:
    """Example `i` has the rows `bounds[name][i]` to `bounds[name][i + 1]` of `tables[name]`."""

    tables: dict[str, NDArray[np.int32]]
    bounds: dict[str, Integers]

    @classmethod
    def of(
        cls, examples: Iterable[Example], settings: FeatureSettings, vocabulary: Vocabulary
    ) -> "Encoded":
        widths = table_widths(settings, vocabulary)
        values = {name: array("i") for name in widths}
        sizes = {name: [0] for name in widths}
        for example in examples:
            rows = encode(example, settings, vocabulary)
            for name in widths:
                values[name].extend(chain.from_iterable(rows[name]))
                sizes[name].append(len(rows[name]))
        return cls(
            {name: np.array(values[name], np.int32).reshape(-1, widths[name]) for name in widths},
            {name: np.cumsum(sizes[name]) for name in widths},
        )

    def __len__(self) -> int:
        return len(self.bounds["texts"]) - 1

    def sizes(self, name: str) -> Integers:
        """How many rows each example has in a table."""
        return np.diff(self.bounds[name])

    def rows(self, name: str, example: int) -> list[Any]:
        return list(self.tables[name][slice(*self.bounds[name][example : example + 2])].tolist())

    def positions(self, name: str, examples: Integers) -> tuple[Integers, Integers]:
        """The rows of some examples in a table, and how many each has."""
        starts = self.bounds[name][examples]
        counts = self.bounds[name][examples + 1] - starts
        return np.arange(counts.sum()) + np.repeat(starts - firsts(counts), counts), counts

    def save(self, path: Path) -> None:
        bounds = {f"{name}.bounds": values for name, values in self.bounds.items()}
        write_arrays(path, {**self.tables, **bounds})

    @classmethod
    def load(cls, path: Path) -> "Encoded":
        arrays = read_arrays(path)
        tables = {name: values for name, values in arrays.items() if "." not in name}
        return cls(tables, {name: arrays[f"{name}.bounds"] for name in tables})


def firsts(counts: Integers) -> Integers:
    """Where each of some consecutive runs of these lengths begins."""
    return np.cumsum(counts) - counts


def write_arrays(path: Path, arrays: dict[str, np.ndarray]) -> None:
    with atomic_file(path) as partial:
        save_file(arrays, partial)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        return load_file(path)
    except (SafetensorError, FileNotFoundError):
        raise damaged(path) from None

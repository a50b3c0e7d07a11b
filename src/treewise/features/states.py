"""A corpus's transformer states on disk, memory-mapped so that training holds a batch at a time.

`states.bin` is one float16 array [units, layers, size], text after text. `states.json` has the
shape and each text's number of units.
"""

from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

import numpy as np

from treewise.files import atomic_file, atomic_folder, damaged, read_json, write_json

_VERSION = 1
_DTYPE = np.dtype("<f2")


def write_states(folder: Path, states: Iterable[np.ndarray]) -> None:
    """Store one array [units, layers, size] for each text, as they come."""
    shape: tuple[int, ...] = (0, 0)
    units: list[int] = []
    with atomic_folder(folder) as partial:
        with atomic_file(partial / "states.bin") as path, path.open("wb") as stream:
            for state in states:
                if state.ndim != 3 or (units and state.shape[1:] != shape):
                    raise ValueError(f"text {len(units)} has states of shape {state.shape}")
                shape = state.shape[1:]
                units.append(len(state))
                stream.write(state.astype(_DTYPE, copy=False).tobytes())
        index = {"layers": shape[0], "size": shape[1], "units": units}
        write_json(partial / "states.json", index, _VERSION)


class StoredStates:
    """What `write_states` wrote. Item `i` is the i-th text's float16 [units, layers, size]."""

    def __init__(self, folder: Path) -> None:
        index = read_json(folder / "states.json", _VERSION)
        self.layers: int = index["layers"]
        self.size: int = index["size"]
        self._starts = list(accumulate(index["units"], initial=0))
        self._unit_bytes = self.layers * self.size * _DTYPE.itemsize
        self._path = path = folder / "states.bin"
        if not path.is_file() or path.stat().st_size != self._starts[-1] * self._unit_bytes:
            raise damaged(path)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, text: int) -> np.ndarray:
        text = range(len(self))[text]
        first, end = self._starts[text : text + 2]
        shape = end - first, self.layers, self.size
        if first == end:  # which cannot be mapped
            return np.empty(shape, _DTYPE)
        # A lasting map of the whole file would come to count as this process's memory.
        return np.array(np.memmap(self._path, _DTYPE, "r", first * self._unit_bytes, shape))

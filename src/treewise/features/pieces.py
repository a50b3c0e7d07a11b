"""Cuts examples into the word pieces that a fine-tuned transformer reads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from treewise.config.features import FeatureSettings
from treewise.corpus.records import Example, naming
from treewise.features.batch import Pieces
from treewise.features.encoded import Integers, firsts
from treewise.features.states import pieces_of_units
from treewise.features.units import Units, units_of

if TYPE_CHECKING:
    from tokenizers import Tokenizer


def windows(length: int, room: int) -> Iterator[tuple[slice, slice]]:
    """What each window reads, and whose states it gives: an eighth of it is only context."""
    margin, done = room // 8, 0
    while done < length:
        start = max(0, min(done - margin, length - room))
        end = min(start + room, length)
        kept = end if end == length else end - margin
        yield slice(start, end), slice(done, kept)
        done = kept


def split_text(tokenizer: "Tokenizer", raw: str, unknown: int) -> tuple[list[int], np.ndarray]:
    """The word pieces, of which there is at least one, and their offsets."""
    found = tokenizer.encode(re.sub(r"[\ud800-\udfff]", "\ufffd", raw), add_special_tokens=False)
    controls = {id for id, token in tokenizer.get_added_tokens_decoder().items() if token.special}
    ids: list[int] = []
    offsets: list[tuple[int, int]] = []
    for piece, (start, end) in zip(found.ids, found.offsets, strict=True):
        if piece in controls and piece != unknown:  # a unigram model has "</s>" as a word piece too
            ids += [tokenizer.token_to_id(character) or unknown for character in raw[start:end]]
            offsets += pairwise(range(start, end + 1))
        else:
            ids.append(piece)
            offsets.append((start, end))
    return ids or [unknown], np.array(offsets or [(0, len(raw))])


@dataclass(frozen=True)
class Layout:
    """How a transformer wants its input: its special tokens, and the pieces that fit at once."""

    prefix: list[int]
    separator: list[int]  # between the texts of a pair
    suffix: list[int]
    second_type: int  # the token type of a pair's second text
    padding: int
    unknown: int
    room: int


@dataclass(frozen=True)
class CutExample:
    windows: list[np.ndarray]  # each [pieces, 2]: id and token type
    places: Integers  # [M, 2] window and position of each unit's pieces, unit after unit
    counts: Integers  # [units] how many each has


@dataclass(frozen=True)
class Cutter:
    """A pair's texts are read together. A relation's entities stand between markers, whose ids
    are -1 to -4 and which count as pieces of the entity's first and last unit."""

    tokenizer: "Tokenizer"
    layout: Layout

    @classmethod
    def restored(cls, tokenizer_json: str, layout: dict[str, Any]) -> "Cutter":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a "[SEP]" in a user's text stays text
        return cls(tokenizer, Layout(**layout))

    def cut(self, examples: Iterable[Example], settings: FeatureSettings) -> "CutExamples":
        return CutExamples([self._cut(one, settings) for one in examples], self.layout.padding)

    def _cut(self, example: Example, settings: FeatureSettings) -> CutExample:
        rows: list[tuple[int, int]] = []
        members: list[list[int]] = []
        with naming(example):
            for number, units in enumerate(units_of(example, settings.units)):
                if number:
                    rows += [(piece, 0) for piece in self.layout.separator]
                entities = example.instances[0].spans if settings.task == "relation" else ()
                ids, of_units = self._marked(units, [*map(units.covering, entities)])
                members += [[len(rows) + piece for piece in unit] for unit in of_units]
                rows += [(piece, self.layout.second_type * number) for piece in ids]
        framed: list[np.ndarray] = []
        places = np.empty((len(rows), 2), np.int64)
        for read, kept in windows(len(rows), self.layout.room):
            places[kept, 0] = len(framed)
            places[kept, 1] = np.arange(kept.start, kept.stop) - read.start
            prefix = [(piece, 0) for piece in self.layout.prefix]
            suffix = [(piece, rows[read.stop - 1][1]) for piece in self.layout.suffix]
            framed.append(np.array(prefix + rows[read] + suffix, np.int32))
        places[:, 1] += len(self.layout.prefix)
        return CutExample(framed, places[np.concatenate(members)], np.array([*map(len, members)]))

    def _marked(
        self, units: Units, entities: Sequence[tuple[int, int]]
    ) -> tuple[list[int], list[list[int]]]:
        """A text's ids, and the positions among them of each unit's pieces."""
        ids, offsets = split_text(self.tokenizer, units.text.raw, self.layout.unknown)
        starts, ends = (bound.tolist() for bound in pieces_of_units(offsets, units.offsets))
        # The piece before which each marker goes; there, those that close come first.
        markers = sorted(
            marker
            for side, (first, end) in enumerate(entities)
            for marker in (
                (starts[first], 1, -1 - 2 * side, first),
                (ends[end - 1], 0, -2 - 2 * side, end - 1),
            )
        )
        befores = [before for before, *_ in markers]
        moved = (np.arange(len(ids)) + np.searchsorted(befores, range(len(ids)), "right")).tolist()
        members = [moved[start:end] for start, end in zip(starts, ends, strict=True)]
        for earlier, (before, _, marker, unit) in enumerate(markers):
            ids.insert(before + earlier, marker)
            members[unit].append(before + earlier)
        return ids, members


@dataclass(frozen=True)
class CutExamples:
    examples: list[CutExample]
    padding: int

    @cached_property
    def lengths(self) -> Integers:
        return np.array([sum(map(len, example.windows)) for example in self.examples], np.int64)

    def batch(self, numbers: Integers) -> Pieces:
        chosen = [self.examples[number] for number in numbers]
        rows = [window for example in chosen for window in example.windows]
        lengths = np.array([*map(len, rows)])
        mask = np.arange(lengths.max()) < lengths[:, None]
        grid = np.tile(np.array([self.padding, 0]), (*mask.shape, 1))
        grid[mask] = np.concatenate(rows)
        first_windows = firsts(np.array([len(example.windows) for example in chosen]))
        cells = [
            (first + example.places[:, 0]) * mask.shape[1] + example.places[:, 1]
            for first, example in zip(first_windows, chosen, strict=True)
        ]
        counts = np.concatenate([example.counts for example in chosen])
        arrays = grid[..., 0], grid[..., 1], mask.astype(np.int64), np.concatenate(cells), counts
        return Pieces(*(torch.from_numpy(np.ascontiguousarray(array)) for array in arrays))

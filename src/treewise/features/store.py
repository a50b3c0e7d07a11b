"""A corpus ready for training, in a folder.

features.json              settings, vocabulary and notes; written last
vectors.safetensors        pretrained vectors, in the vocabulary's order
encoded/SPLIT.safetensors  the encoded examples
inputs.safetensors         for each split, its texts' rows in the cache of transformer states
SPLIT.jsonl.gz             the parsed examples of every split but train, for scoring and analysis
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from treewise.config.features import FeatureSettings
from treewise.corpus.records import Example, Span, naming
from treewise.corpus.storage import read_examples, write_records
from treewise.features.encoded import Encoded, read_arrays, write_arrays
from treewise.features.units import units_of
from treewise.features.vocabulary import Pretrained, Vocabulary
from treewise.files import read_json, write_json

FORMAT_VERSION = 1
Input = tuple[str, tuple[Span, ...]]  # what a transformer reads: a text, and its units' offsets


def inputs_of(example: Example, units: str) -> list[Input]:
    with naming(example):
        return [(text.text.raw, text.offsets) for text in units_of(example, units)]


def distinct_inputs(
    splits: Mapping[str, list[Example]], units: str
) -> tuple[list[Input], dict[str, list[int]]]:
    """Each input once, and for each split the rows of its texts among them."""
    seen: dict[Input, int] = {}
    rows = {
        name: [seen.setdefault(text, len(seen)) for e in examples for text in inputs_of(e, units)]
        for name, examples in splits.items()
    }
    return list(seen), rows


@dataclass(frozen=True)
class Features:
    folder: Path
    settings: FeatureSettings
    vocabulary: Vocabulary
    splits: list[str]
    trees: dict[str, str]  # for "dependencies" and "constituents" if present, their origin
    checksums: dict[str, str]
    notes: list[str]

    def save(self, examples: Mapping[str, list[Example]], pretrained: Pretrained) -> None:
        write_arrays(self.folder / "vectors.safetensors", pretrained.tables)
        _, input_rows = distinct_inputs(examples, self.settings.units)
        write_arrays(
            self.folder / "inputs.safetensors",
            {name: np.array(rows) for name, rows in input_rows.items()},
        )
        for name in self.splits:
            Encoded.of(examples[name], self.settings, self.vocabulary).save(self._encoded(name))
            if name != "train":
                write_records(self.folder / f"{name}.jsonl.gz", examples[name])
        content = {
            "settings": self.settings.model_dump(),
            "vocabulary": asdict(self.vocabulary),
            **{key: getattr(self, key) for key in ("splits", "trees", "checksums", "notes")},
        }
        write_json(self.folder / "features.json", content, FORMAT_VERSION)

    @classmethod
    def load(cls, folder: Path) -> "Features":
        content = read_json(folder / "features.json", FORMAT_VERSION)
        content["settings"] = FeatureSettings(**content["settings"])
        content["vocabulary"] = Vocabulary(**content["vocabulary"])
        return cls(folder, **content)

    def _encoded(self, split: str) -> Path:
        return self.folder / "encoded" / f"{split}.safetensors"

    def encoded(self, split: str) -> Encoded:
        return Encoded.load(self._encoded(split))

    def examples(self, split: str) -> list[Example]:
        return list(read_examples(self.folder / f"{split}.jsonl.gz"))

    def input_rows(self, split: str) -> np.ndarray:
        return read_arrays(self.folder / "inputs.safetensors")[split]

    def vectors(self) -> dict[str, np.ndarray]:
        return read_arrays(self.folder / "vectors.safetensors")

"""The corpora of published runs. The archive has no text, so they are fetched and read again."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.config.data import Dataset, Hosts, Parser, splits_for_testing
from treewise.config.selection import SelectedDataset
from treewise.corpus.folds import Splits, partition, read_folds
from treewise.corpus.loading import carved_shares, load
from treewise.corpus.preparing import write_corpus
from treewise.corpus.records import Example
from treewise.corpus.sources import Fetched, fetch
from treewise.corpus.split_ids import SplitIds
from treewise.corpus.storage import read_splits, read_summary
from treewise.parsing.cached import cached_parses, read_parses


@dataclass(frozen=True)
class Corpora:
    mirrors: list[str]
    hosts: Hosts
    scratch: Path  # keeps the parses for the next time
    _fetched: dict[str, Fetched] = field(default_factory=dict, init=False)

    def read(self, key: str, data: SelectedDataset, checksum: str) -> SelectedDataset:
        """The dataset with its examples at hand. They must be those that have this checksum."""
        folder, files = self.scratch / "examples" / key, self._files(data.settings)
        write_corpus(folder, data.settings, files.root, files.sha256, data.limit, data.folds)
        found = data.model_copy(update={"examples": str(folder)})
        if splits_checksum(found) != checksum:
            raise TreewiseError(
                f"{key}, as it is read here, has other examples or labels than its runs had",
                "Restore its files and its reader, or delete its published runs and train again.",
            )
        return found

    def split_ids(self, data: SelectedDataset) -> SplitIds:
        """Those that a dataset has here. Its stored examples may be cut down, so it is read."""
        shares = carved_shares(data.settings)
        splits = load(data.settings, self._files(data.settings).root).splits
        carved = {name: [example.id for example in splits[name]] for name in shares}
        return SplitIds(shares, carved, read_folds(Path(data.examples)) if data.folds else [])

    def parsed(self, examples: list[Example], dataset: Dataset, parser: Parser) -> list[Example]:
        how = f"{parser.model_dump_json()} {dataset.language} {dataset.one_sentence}"
        cache = self.scratch / "parses" / _digest(how)[:12]
        texts = [text for example in examples for text in example.texts]
        parses = read_parses(
            cached_parses(texts, parser, dataset.language, dataset.one_sentence, cache, "archive")
        )
        return [replace(e, texts=tuple(parses[text].text for text in e.texts)) for e in examples]

    def _files(self, dataset: Dataset) -> Fetched:
        if dataset.synthetic:
            return Fetched(Path(), "")
        key = _digest("".join(source.model_dump_json() for source in dataset.source))[:12]
        if key not in self._fetched:
            target, mirrors = self.scratch / "sources" / key, [*map(Path, self.mirrors)]
            self._fetched[key] = fetch(dataset.source, target, mirrors, self.hosts)
        return self._fetched[key]


def splits_checksum(data: SelectedDataset) -> str:
    """Of the source files, the folds, and each split's ids and labels in their order."""
    folder = Path(data.examples)
    splits = {
        name: [[e.id, *(instance.label for instance in e.instances)] for e in examples]
        for name, examples in read_splits(folder).items()
    }
    folds = read_folds(folder) if data.folds else []
    return _digest(json.dumps([read_summary(folder)["sha256"], splits, folds], sort_keys=True))


def tested_splits(data: SelectedDataset) -> dict[int | None, Splits]:
    """By fold, the examples of each test set that a run decides, in the order of its decisions."""
    folder = Path(data.examples)
    whole = read_splits(folder)
    tested = {}
    for fold in range(1, data.folds + 1) if data.folds else [None]:
        splits = partition(whole, folder, data.settings.format, fold, None)
        tested[fold] = {name: splits[name] for name in splits_for_testing(splits) or ["dev"]}
    return tested


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

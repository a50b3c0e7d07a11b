"""The step that reads or generates a corpus, and draws its splits and folds."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from treewise.common.files import file_sha256, files_sha256
from treewise.config.data import Dataset
from treewise.steps.download import Files
from treewise.steps.recipes import Recipe, checksum_of
from treewise.steps.versions import step_version

# What a dataset's examples depend on, besides its files.
_READ_KEYS = {"task", "format", "splits", "options", "carve", "counts", "official_split"}


@dataclass(frozen=True)
class Corpus:
    """A dataset as some runs see it. Runs with another `limit` or other `folds` see another."""

    dataset: str
    definition: Dataset
    files: Files | None  # None if it is generated
    limit: dict[str, int]
    folds: int | None

    @property
    def name(self) -> str:
        """Such as `semeval`, `semeval.train-2000` or `mams.5-folds`."""
        parts = [f"{split}-{size}" for split, size in self.limit.items()]
        if self.folds:
            parts.append(f"{self.folds}-folds")
        return ".".join([self.dataset, *parts])

    def settings(self) -> dict[str, Any]:
        ids = self.definition.split_ids
        return self.definition.model_dump(include=_READ_KEYS) | {
            "split_ids": file_sha256(Path(ids)) if ids and Path(ids).is_file() else ids,
            "limit": self.limit,
            "folds": self.folds,
            "code": step_version("read"),
        }


def read(folder: Path, corpus: Corpus, source: Path | None, superseded: Path) -> None:
    """`source` is the receipt of its files."""
    recipe = Recipe(folder, corpus.settings(), [source] if source else [])
    if not recipe.begin(superseded):
        return
    from treewise.corpus.preparing import write_corpus

    root, sha256 = Path(), ""
    if source and corpus.files:
        root, sha256 = corpus.files.folder(source), checksum_of(source)
    write_corpus(folder, corpus.definition, root, sha256, corpus.limit, corpus.folds)
    recipe.finish(examples_sha256(folder))


def examples_sha256(folder: Path) -> str:
    """Of the splits and folds. Code that reads the same examples leaves every run as it is."""
    return files_sha256(folder, folder.glob("*.gz"))

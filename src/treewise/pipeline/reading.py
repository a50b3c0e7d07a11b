"""The step that reads a corpus."""

from pathlib import Path

from treewise.config.data import Dataset
from treewise.corpus.preparing import write_corpus
from treewise.pipeline.receipts import Receipt


def read(
    output: Path, source: Path | None, dataset: Dataset, limit: dict[str, int], folds: int | None
) -> None:
    receipt = Receipt.load(source) if source else Receipt()
    write_corpus(output.parent, dataset, Path(receipt.root), receipt.sha256, limit, folds)

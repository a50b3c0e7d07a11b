"""The step that reads a corpus."""

import logging
from pathlib import Path

from treewise.config.data import Dataset
from treewise.corpus.loading import load
from treewise.corpus.splitting import cut_down
from treewise.corpus.storage import write_records, write_summary
from treewise.pipeline.receipts import Receipt

log = logging.getLogger(__name__)


def read(output: Path, source: Path | None, dataset: Dataset, limit: dict[str, int]) -> None:
    receipt = Receipt.load(source) if source else Receipt()
    corpus, counts = load(dataset, Path(receipt.root)), {}
    for name, examples in corpus.splits.items():
        kept = cut_down(examples, limit[name]) if name in limit else examples
        write_records(output.with_name(f"{name}.jsonl.gz"), kept)
        counts[name] = len(kept)
    for note in corpus.notes:
        log.info(note)
    log.info("read %s", ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    write_summary(output.parent, counts, corpus.notes, receipt.sha256)

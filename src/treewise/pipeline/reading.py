"""The step that reads a corpus."""

import logging
from pathlib import Path

from treewise.common.tasks import TASKS
from treewise.config.data import Dataset
from treewise.corpus.loading import load
from treewise.corpus.splitting import check_classes, cut_down
from treewise.corpus.storage import is_of_release_1, write_carving, write_records, write_summary
from treewise.pipeline.receipts import Receipt

log = logging.getLogger(__name__)


def read(output: Path, source: Path | None, dataset: Dataset, limit: dict[str, int]) -> None:
    receipt = Receipt.load(source) if source else Receipt()
    corpus = load(dataset, Path(receipt.root))
    splits = {
        name: cut_down(examples, limit[name]) if name in limit else examples
        for name, examples in corpus.splits.items()
    }
    if not is_of_release_1(output.parent):  # which goes on as it began
        for name, examples in splits.items():
            if name != "train" and not TASKS[dataset.task].labels_spans:
                check_classes(f"the split {name!r}", examples)
        write_carving(output.parent, (dataset.carving or "groups") if dataset.carves else "none")
    for name, examples in splits.items():
        write_records(output.with_name(f"{name}.jsonl.gz"), examples)
    counts = {name: len(examples) for name, examples in splits.items()}
    for note in corpus.notes:
        log.info(note)
    log.info("read %s", ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    write_summary(output.parent, counts, corpus.notes, receipt.sha256)

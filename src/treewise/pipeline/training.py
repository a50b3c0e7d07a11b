"""The step that trains one run and fills its folder."""

import logging
import os
import shutil
from pathlib import Path

from treewise.common import provenance
from treewise.common.errors import TreewiseError
from treewise.common.files import write_text
from treewise.config.arms import Wanted
from treewise.config.data import Dataset, Parser, Transformer
from treewise.config.run import Run
from treewise.corpus import metrics
from treewise.corpus.storage import read_splits
from treewise.features.attachment import agreement_score
from treewise.features.store import Features
from treewise.pipeline.featurizing import cached_states, check_unchanged
from treewise.pipeline.tracked import finish_tracking, start_tracking
from treewise.tracking import Tracker
from treewise.training import classic, neural
from treewise.training.checkpoints import Checkpoints
from treewise.training.outcome import Scorer
from treewise.training.record import RECORD_FILE, RunRecord
from treewise.training.skew import fallback_label
from treewise.training.stored import Preparation

log = logging.getLogger(__name__)


def train(
    output: Path,
    features: Path,
    examples: Path,
    states: Path | None,
    wanted: Wanted,
    dataset: Dataset,
    parser: Parser | None,
    transformer: Transformer | None,
    device: str,
    tracking_uri: str | None,
) -> None:
    run, folder, data = wanted.run, output.parent, Features.load(features.parent)
    checkpoints = Checkpoints(folder / "checkpoints", run.training.keep_best)
    tracker = Tracker(tracking_uri)
    if tracker.is_local and "SLURM_JOB_ID" in os.environ:
        tracker = Tracker(None)  # SQLite's lock does not span machines; the tables job logs it
    begun = RunRecord(
        identity=folder.name.rpartition("-")[2],
        dataset=wanted.dataset,
        name=run.name,
        settings=run.described(),
        checksums=data.checksums,
        commit=provenance.commit(),
        trees=_trees_read(wanted, data),
        agreement=_agreement(run, data, examples) if parser and run.kind.reads_trees() else None,
    )
    if (folder / RECORD_FILE).exists() and not checkpoints.can_resume:  # asked for once more
        tracker.forget(begun.dataset, begun.identity)
        (folder / RECORD_FILE).unlink()
        shutil.rmtree(folder)
    tracked = start_tracking(tracker, begun, dataset, wanted.variant)
    scorer = Scorer(
        run, dataset.metric, folder, fallback_label(dataset.metric, data.batcher("train"))
    )
    sha256 = transformer.sha256 if transformer else ""
    preparation = Preparation(dataset.language, parser, dataset.one_sentence, data.trees, sha256)
    try:
        if run.is_neural:
            stored = None
            if transformer and states:
                stored = cached_states(examples, transformer, device)
            elif transformer:
                check_unchanged(transformer)
            outcome = neural.train(
                *(scorer, data, preparation, stored, device, checkpoints),
                on_epoch=lambda progress: tracker.log_curve(tracked, progress.curve),
            )
        else:
            outcome = classic.train(scorer, data, preparation)
        record = outcome.save(begun, data.notes, folder)
    except BaseException as error:
        tracker.finish(tracked, {}, "FAILED" if isinstance(error, Exception) else "KILLED")
        raise
    finish_tracking(tracker, tracked, record, dev_only=bool(wanted.searched))
    write_text(output, "")
    # Each checkpoint of a fine-tuned transformer is as large as the model.
    checkpoints.finish([] if run.training.finetune else record.best_epochs)
    name = metrics.headline(dataset.metric)
    shown = ["dev"] if wanted.searched else data.splits[1:]
    scores = (f"{split} {record.scores[wanted.averaging][split][name]:.1f}" for split in shown)
    epochs = f" after {len(record.curve)} epochs" * run.is_neural
    log.info("%s%s: %s", name, epochs, ", ".join(scores))


def _trees_read(wanted: Wanted, features: Features) -> str:
    model = wanted.run.kind
    if not model.reads_trees():
        return "" if model.structure == "none" else model.structure
    if model.structure not in features.trees:
        cause = f"{model.name} needs {model.structure}, and {wanted.dataset} comes without them"
        raise TreewiseError(cause, "Set a parser for it.")
    return features.trees[model.structure]


def _agreement(run: Run, features: Features, examples: Path) -> float | None:
    # With folds, a test example may come from any split of the corpus.
    annotated = (example for split in read_splits(examples.parent).values() for example in split)
    parsed, locality = features.examples(features.first_test), features.vocabulary.locality
    return agreement_score(parsed, annotated, run.kind.structure, features.settings, locality)

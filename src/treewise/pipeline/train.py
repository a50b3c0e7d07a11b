"""The job that trains one run and fills its folder."""

import logging
import os
import time
from pathlib import Path

import torch

from treewise import metrics, provenance
from treewise.config.models import MODELS
from treewise.config.run import Run
from treewise.errors import TreewiseError
from treewise.features.batching import Batcher
from treewise.features.states import StoredStates
from treewise.features.store import Features
from treewise.files import write_text
from treewise.nn.model import SpanModel
from treewise.pipeline.featurize import cached_states
from treewise.pipeline.jobs import StatesJob, TrainJob
from treewise.pipeline.tracked import finish_tracking, start_tracking
from treewise.tracking import Tracker
from treewise.training.assembly import (
    InputSizes,
    build_model,
    choose_device,
    hardware,
    load_vectors,
)
from treewise.training.averaging import score_averages
from treewise.training.checkpoints import Checkpoints, trained_weights
from treewise.training.decisions import Split
from treewise.training.inference import infer
from treewise.training.loop import fit
from treewise.training.processor import tune_for_training
from treewise.training.record import RECORD_FILE, RunRecord
from treewise.training.stored import StoredModel

log = logging.getLogger(__name__)


def train(job: TrainJob) -> None:
    # Snakemake and DVC remove a job's output whenever they doubt it. The record is not that
    # output, so a finished run is never trained twice.
    if not (job.folder / RECORD_FILE).exists():
        _train_tracked(job)
    write_text(Path(job.output), "")


def _train_tracked(job: TrainJob) -> None:
    features = Features.load(Path(job.features))
    tracker = Tracker(job.tracking_uri)
    if tracker.is_local and "SLURM_JOB_ID" in os.environ:
        tracker = Tracker(None)  # SQLite's lock does not span machines; the tables job logs it
    commit = provenance.commit()
    tracked = start_tracking(
        tracker,
        job.dataset_name,
        job.dataset,
        job.variant,
        job.identity,
        job.run.described(),
        features.checksums,
        commit,
    )
    try:
        record = _train(job, features, commit, tracker, tracked)
    except BaseException as error:
        tracker.finish(tracked, {}, "FAILED" if isinstance(error, Exception) else "KILLED")
        raise
    finish_tracking(tracker, tracked, record)
    name = metrics.headline(job.dataset.metric)
    scores = (f"{s} {v[name]:.1f}" for s, v in record.scores["weights"].items() if "/" not in s)
    log.info("%s after %d epochs: %s", name, len(record.curve), ", ".join(scores))


def batcher_of(features: Features, split: str, states: StoredStates | None) -> Batcher:
    rows = features.input_rows(split)
    of_text = None if states is None else lambda text: states[rows[text]]
    return Batcher(features.encoded(split), features.settings, features.vocabulary, of_text)


def states_of(job: StatesJob | None) -> StoredStates | None:
    return None if job is None else cached_states(job)


def new_model(
    run: Run, features: Features, states: StoredStates | None
) -> tuple[SpanModel, InputSizes]:
    tune_for_training()
    vectors = {kind: torch.from_numpy(table) for kind, table in features.vectors().items()}
    sizes = InputSizes(
        vectors["word"].shape[1] if vectors else None,
        *(() if states is None else (states.layers, states.size)),
    )
    torch.manual_seed(run.seed)
    model = build_model(run, features.vocabulary, sizes)
    load_vectors(model, vectors, run.settings.vector_scale)
    return model, sizes


def _train(
    job: TrainJob, features: Features, commit: str, tracker: Tracker, tracked: str | None
) -> RunRecord:
    run, metric, trees = job.run, job.dataset.metric, _trees_read(job, features)
    device, states = choose_device(job.device), states_of(job.states)
    model, sizes = new_model(run, features, states)
    model.to(device)
    held_out = {
        name: Split(features.examples(name), batcher_of(features, name, states))
        for name in features.splits
        if name != "train"
    }

    def dev_score() -> float:
        decisions = held_out["dev"].decide(infer(model, held_out["dev"].batcher, run), run)
        return metrics.score(metric, decisions)[metrics.headline(metric)]

    checkpoints = Checkpoints(job.folder / "checkpoints", run.settings.keep_best)
    progress = fit(
        model,
        run,
        batcher_of(features, "train", states),
        dev_score,
        checkpoints,
        on_epoch=lambda progress: tracker.log_curve(tracked, progress.curve),
    )
    best, started = progress.best_epochs(run.settings.keep_best), time.monotonic()
    scores = score_averages(model, run, metric, held_out, checkpoints, best, job.folder)
    StoredModel(
        run,
        job.dataset.language,
        job.parser,
        job.dataset.one_sentence,
        features.trees,
        sizes,
        features.vocabulary,
        model,
    ).save(job.folder / "model")
    record = RunRecord(
        identity=job.identity,
        dataset=job.dataset_name,
        name=run.name,
        settings=run.described(),
        checksums=features.checksums,
        commit=commit,
        hardware=hardware(device, run),
        seconds=sum(row["seconds"] for row in progress.curve) + time.monotonic() - started,
        parameters=sum(weight.numel() for weight in trained_weights(model).values()),
        trees=trees,
        notes=features.notes + _window_notes(job, features),
        curve=progress.curve,
        best_epochs=best,
        scores=scores,
    )
    record.save(job.folder)
    checkpoints.finish(best)
    return record


def _trees_read(job: TrainJob, features: Features) -> str:
    structure = MODELS[job.run.model].structure
    if structure in ("none", "induced"):
        return "" if structure == "none" else "induced"
    if structure not in features.trees:
        raise TreewiseError(
            f"{job.run.model} needs {structure}, and {job.dataset_name} does not come with them",
            "Set a parser for it.",
        )
    return features.trees[structure]


def _window_notes(job: TrainJob, features: Features) -> list[str]:
    if "window" not in MODELS[job.run.model].options:
        return []
    window = job.run.settings.window
    longer = sum((features.encoded(s).tables["texts"] > window).sum() for s in features.splits)
    return [f"Texts over {window} units, whose trees are induced in windows: {longer}."] * bool(
        longer
    )

"""Scores the best checkpoint, the average of the best ones' weights, and of their posteriors."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from treewise import metrics
from treewise.config.run import Run
from treewise.config.tasks import TASKS
from treewise.nn.model import SpanModel
from treewise.training.checkpoints import Checkpoints, load_weights
from treewise.training.decisions import Split
from treewise.training.inference import Posteriors, infer
from treewise.training.record import write_decisions

Scores = dict[str, dict[str, dict[str, float]]]


def score_averages(
    model: SpanModel,
    run: Run,
    metric: str,
    splits: Mapping[str, Split],
    checkpoints: Checkpoints,
    epochs: list[int],
    folder: Path,
) -> Scores:
    """Writes the decision tables into `folder`, and leaves the model at the weight average."""
    flat = not TASKS[run.task].labels_spans  # only the sentence tasks' tables hold margins
    scores: Scores = {"best": {}, "weights": {}, "posteriors": {}}
    for name, split in splits.items():
        members = []
        for epoch in epochs:
            load_weights(model, checkpoints.load(epoch))
            members.append(infer(model, split.batcher, run, flat))
        load_weights(model, checkpoints.average(epochs))
        for averaging, posteriors in {
            "best": members[0],
            "weights": infer(model, split.batcher, run, flat),
            "posteriors": Posteriors.mean(members),
        }.items():
            decisions = split.decide(posteriors, run)
            write_decisions(folder, name, averaging, decisions)
            scores[averaging] |= _by_part(name, decisions, run.task, metric)
    return scores


def _by_part(
    split: str, decisions: pd.DataFrame, task: str, metric: str
) -> dict[str, dict[str, float]]:
    parts = {f"{split}/{part}": rows for part, rows in decisions.groupby("part") if part}
    scores = {
        name: metrics.score(metric, rows) for name, rows in {split: decisions, **parts}.items()
    }
    if TASKS[task].finds_spans:  # its candidates are the nodes, so no other span is ever tiled
        for values in scores.values():
            del values["f1_tiled"]
    return scores

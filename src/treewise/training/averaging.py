"""Scores the best checkpoint, the average of the best ones' weights, and of their posteriors."""

from collections.abc import Mapping

from treewise.nn.model import SpanModel
from treewise.tasks import TASKS
from treewise.training.checkpoints import Checkpoints, load_weights
from treewise.training.decisions import Split
from treewise.training.inference import Posteriors, infer
from treewise.training.outcome import Scorer


def score_averages(
    model: SpanModel,
    splits: Mapping[str, Split],
    checkpoints: Checkpoints,
    epochs: list[int],
    scorer: Scorer,
) -> None:
    """Leaves the model at the weight average."""
    run = scorer.run
    flat = not TASKS[run.task].labels_spans  # only the sentence tasks' tables hold margins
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
            scorer.add(name, averaging, split.decide(posteriors, run))

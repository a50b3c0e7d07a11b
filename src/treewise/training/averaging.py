"""Scores the best checkpoint, the average of the best ones' weights, and of their posteriors."""

from collections.abc import Mapping

from treewise.common.tasks import TASKS
from treewise.nn.model import SpanModel
from treewise.training.checkpoints import Checkpoints, Weights, load_weights
from treewise.training.decisions import Split
from treewise.training.inference import Posteriors, Threshold, infer
from treewise.training.outcome import Scorer


def score_averages(
    model: SpanModel,
    splits: Mapping[str, Split],
    checkpoints: Checkpoints,
    epochs: list[int],
    scorer: Scorer,
) -> Threshold | None:
    """Leaves the model at the weight average, and returns the threshold that goes with that."""
    run = scorer.run
    flat = not TASKS[run.task].labels_spans  # only the sentence tasks' tables hold margins

    def posteriors(weights: Weights) -> dict[str, Posteriors]:
        load_weights(model, weights)
        return {name: infer(model, split.batcher, run, flat) for name, split in splits.items()}

    members = [posteriors(checkpoints.load(epoch)) for epoch in epochs]
    averaged = posteriors(checkpoints.average(epochs)) if len(epochs) > 1 else members[0]
    scorer.add("best", splits, members[0])
    threshold = scorer.add("weights", splits, averaged)
    means = {name: Posteriors.mean([member[name] for member in members]) for name in splits}
    scorer.add("posteriors", splits, means)
    return threshold

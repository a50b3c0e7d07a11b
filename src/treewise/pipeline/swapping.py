"""The step that gives a trained model the control's trees, to see whether it uses its own."""

from pathlib import Path

from treewise.common.files import write_json
from treewise.config.data import Transformer
from treewise.pipeline.reopening import reopen
from treewise.training.record import write_decisions

FORMAT_VERSION = 1


def swap_trees(
    output: Path,
    run: Path,
    features: Path,
    examples: Path,
    states: Path | None,
    transformer: Transformer | None,
) -> None:
    """`features` are the control's, whose words and tags are numbered as the run's."""
    model, name, split = reopen(run, features, examples, transformer)
    write_decisions(output.parent, name, "weights", split.decide(model.infer(split), model.run))
    write_json(output, {"split": name}, FORMAT_VERSION)

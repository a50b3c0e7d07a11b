"""The step that gives a trained model the control's trees, to see whether it uses its own."""

from pathlib import Path

import torch

from treewise.analysis.record import analysed_split
from treewise.config.data import Transformer
from treewise.features.store import Features
from treewise.files import write_json
from treewise.pipeline.featurizing import cached_states
from treewise.training.decisions import Split
from treewise.training.record import write_decisions
from treewise.training.stored import load_model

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
    torch.set_num_threads(1)  # the bits of a result must not depend on the cores at hand
    model, control = load_model(run.with_name("model")), Features.load(features.parent)
    assert model.vocabulary.symbols == control.vocabulary.symbols
    name = analysed_split(control.splits)
    stored = cached_states(examples, transformer, "auto") if transformer else None
    split = Split.of(control, name, stored)
    write_decisions(output.parent, name, "weights", split.decide(model.infer(split), model.run))
    write_json(output, {"split": name}, FORMAT_VERSION)

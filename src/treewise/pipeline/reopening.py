"""Opens a finished run's model, with the split that its analyses read."""

from pathlib import Path

import torch

from treewise.analysis.record import analysed_split
from treewise.config.data import Transformer
from treewise.features.store import Features
from treewise.pipeline.featurizing import cached_states
from treewise.training.decisions import Split
from treewise.training.stored import StoredModel, load_model


def reopen(
    run: Path, features: Path, examples: Path, transformer: Transformer | None
) -> tuple[StoredModel, str, Split]:
    """The string is the split's name."""
    torch.set_num_threads(1)  # the bits of a result must not depend on the cores at hand
    model, data = load_model(run.with_name("model")), Features.load(features.parent)
    assert model.vocabulary.symbols == data.vocabulary.symbols
    name = analysed_split(data.splits)
    states = None
    if transformer and not model.cutter:
        states = cached_states(examples, transformer, "auto")
    return model, name, Split.of(data, name, model.cutter or states)

"""Builds the model that a run's settings describe."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module

import torch
from torch import nn

from treewise import provenance
from treewise.config.models import MODELS
from treewise.config.run import Run
from treewise.config.tasks import TASKS
from treewise.errors import TreewiseError
from treewise.features.symbols import PRETRAINED
from treewise.features.vocabulary import Vocabulary
from treewise.nn.heads import HEADS
from treewise.nn.model import SpanModel
from treewise.nn.words import BiLSTMWords, TransformerWords
from treewise.training.mixed_precision import uses_bfloat16


@dataclass(frozen=True)
class InputSizes:
    """The sizes that come from pretrained inputs, not from settings."""

    vectors: int | None = None
    state_layers: int = 0
    state_size: int = 0


def build_model(run: Run, vocabulary: Vocabulary, sizes: InputSizes) -> SpanModel:
    settings, task, entry = run.settings, TASKS[run.task], MODELS[run.model]
    words = _word_encoder(run, vocabulary, sizes)
    available = settings.model_dump() | {"tag_count": len(vocabulary.symbols.get("tag", ()))}
    module, name = entry.encoder.split(":")
    encoder = getattr(import_module(f"treewise.nn.{module}"), name)(
        words.output_size, **{option: available[option] for option in entry.options}
    )
    head = HEADS[task.head](
        encoder.output_size,
        len(task.reads),
        len(vocabulary.labels),
        settings.head_size,
        settings.dropout,
    )
    return SpanModel(words, encoder, head)


def _word_encoder(
    run: Run, vocabulary: Vocabulary, sizes: InputSizes
) -> BiLSTMWords | TransformerWords:
    settings = run.settings

    def tables(kinds: tuple[str, ...], width: int) -> dict[str, tuple[int, int]]:
        present = (kind for kind in kinds if kind in vocabulary.symbols)
        return {kind: (len(vocabulary.symbols[kind]), width) for kind in present}

    tags = tables(("pos", "ner"), settings.feature_size)
    if settings.words == "transformer":
        return TransformerWords(
            sizes.state_layers, sizes.state_size, settings.projection_size, tags, settings.dropout
        )
    return BiLSTMWords(
        tables(PRETRAINED, sizes.vectors or settings.embedding_size) | tags,
        settings.hidden_size,
        settings.dropout,
        settings.word_dropout,
        frozen=settings.freeze_embeddings,
        sparse=settings.optimizer != "adadelta",  # which has no sparse form
        bottleneck=settings.bottleneck,
    )


@torch.no_grad()
def load_vectors(
    model: nn.Module, vectors: Mapping[str, torch.Tensor], scale: float | None
) -> None:
    for kind, table in vectors.items():
        weight = model.get_parameter(f"words.embeddings.{kind}.weight").copy_(table)
        if scale and table.any():
            weight.mul_(scale / table.square().mean().sqrt())


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise TreewiseError("device is cuda, but torch finds no GPU", "Set it to auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def hardware(device: torch.device, run: Run) -> str:
    """All of the machine that the bits of a run depend on."""
    if device.type == "cuda":
        name = torch.cuda.get_device_name()
    else:
        name = f"{provenance.processor()}, {torch.backends.cpu.get_cpu_capability()}"
    return f"{name}, bfloat16" if uses_bfloat16(device, run) else name

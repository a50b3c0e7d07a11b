"""Vectors for words that a model never saw, where its pipeline can give them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from treewise.config.data import Parser
from treewise.corpus.records import Example
from treewise.features.vectors import has_floret_vectors, spacy_vectors
from treewise.features.vocabulary import Vocabulary
from treewise.parsing.spacy_models import default_pipeline
from treewise.training.stored import KernelModel, NeuralModel, StoredModel

_EMBEDDING = "words.embeddings.word"


def with_new_words(
    model: StoredModel, parser: Parser | None, examples: Sequence[Example]
) -> Vocabulary:
    """The model's vocabulary and the examples' other words, whose vectors join its table.

    The test set's words had theirs in training, and Finnish has new word forms in most sentences.
    """
    vocabulary = model.vocabulary
    if model.preparation.vectors:
        return _looked_up(model, examples)
    if not (model.run.settings.get("vectors") and parser and parser.kind == "spacy"):
        return vocabulary
    pipeline = parser.model or default_pipeline(model.preparation.language)
    if not has_floret_vectors(pipeline):
        return vocabulary
    known = vocabulary.symbols["word"]
    new = {word for e in examples for text in e.texts for word in text.words}.difference(known)
    vectors = spacy_vectors(pipeline, {known[-1], *new})
    table = _table(model)[: len(known)]
    # The last word is held out, so its row shows whether these are the vectors, and their scale.
    stored, original = table[-1], vectors.pop(known[-1])
    scale = np.linalg.norm(stored) / np.linalg.norm(original)
    if not vectors or stored.shape != original.shape or not np.allclose(stored, scale * original):
        return vocabulary
    _set_table(model, np.vstack([table, scale * np.stack([*vectors.values()])]))
    return replace(vocabulary, symbols=vocabulary.symbols | {"word": [*known, *vectors]})


def _looked_up(model: StoredModel, examples: Sequence[Example]) -> Vocabulary:
    """A study's kernel model holds only its corpus's vectors, as they are in the pipeline."""
    vocabulary = model.vocabulary
    known = vocabulary.symbols["word"]
    new = {word for e in examples for text in e.texts for word in text.words}.difference(known)
    vectors = spacy_vectors(model.preparation.vectors, new) if new else {}
    _set_table(model, np.vstack([_table(model)[: len(known)], *vectors.values()]))
    return replace(vocabulary, symbols=vocabulary.symbols | {"word": [*known, *vectors]})


def _table(model: StoredModel) -> np.ndarray:
    if isinstance(model, KernelModel):
        return model.fitted["vectors"]
    assert isinstance(model, NeuralModel)
    return model.network.get_parameter(f"{_EMBEDDING}.weight").detach().cpu().numpy()


def _set_table(model: StoredModel, table: np.ndarray) -> None:
    if isinstance(model, KernelModel):
        model.fitted["vectors"] = table
        return
    assert isinstance(model, NeuralModel)
    weight = torch.from_numpy(table).to(model.network.get_parameter(f"{_EMBEDDING}.weight"))
    model.network.get_submodule(_EMBEDDING).weight = torch.nn.Parameter(weight, requires_grad=False)

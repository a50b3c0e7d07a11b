"""Sound settings for a user's data, chosen by its task, language, size and labels."""

import re
from collections.abc import Collection, Sequence
from math import ceil
from typing import Any

from treewise.api.options import NONE
from treewise.builtin.word_encoders import FineTunedTransformer
from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS, MetricName
from treewise.components.kinds import Model
from treewise.config.data import Vectors
from treewise.config.run import GIVEN
from treewise.corpus.checks import given_trees, label_counts
from treewise.corpus.metrics import NULL_CLASSES, is_null
from treewise.corpus.records import Example
from treewise.parsing.spacy_models import default_pipeline

TEST_SHARE = 0.2
# Where two models disagree on a tenth of them, so many test examples give an interval of ±1 point.
_EXAMPLES_FOR_A_POINT = 4000
_SKEW = 3  # the commonest label over the rarest, beyond which accuracy misleads
# An epoch of a small file is a handful of updates, so it needs more of them.
_FEWEST_UPDATES = 600
_FEWEST_TUNING_UPDATES = 300
_UPDATES_OF_PATIENCE = 250
_EXAMPLES_FOR_FULL_SIZE = 10_000  # on 1,440, the smaller BiLSTM did as well


def model(task: str) -> str:
    return "htnn" if TASKS[task].labels_spans else "depgcn-ex"


def folds(examples: int, seeds: int, margin: float) -> int | None:
    """A fold for each seed costs no further run, and tests on every example."""
    if seeds < 3 or TEST_SHARE * examples >= _EXAMPLES_FOR_A_POINT / margin**2:
        return None
    return next((count for count in (5, 4, 3) if seeds % count == 0), seeds)


def metric(task: str, examples: Sequence[Example], format: str = "") -> MetricName:
    if format == "aspects":  # each has exactly one polarity
        return "accuracy"
    if TASKS[task].labels_spans:
        return "span-f1"
    labels = label_counts(examples)
    scored = labels.keys() - {NULL_CLASSES["semeval"]}
    if all(re.search(r"\((e1,e2|e2,e1)\)$", label) for label in scored):
        return "semeval"
    has_null = task == "relation" and any(is_null("tacred", label) for label in labels)
    if has_null or NULL_CLASSES["tacred"] in labels:
        return "tacred"
    return "macro-f1" if max(labels.values()) > _SKEW * min(labels.values()) else "accuracy"


def skew(metric: str, examples: Sequence[Example]) -> dict[str, Any]:
    """Accuracy is best served by the likeliest label. Other metrics count rare ones for more."""
    counts = label_counts(examples).values()
    if metric in ("accuracy", "span-f1") or max(counts) <= _SKEW * min(counts):
        return {}
    return {"class_weights": 0.5, "threshold": True}


def parser(language: str, examples: Sequence[Example], models: Collection[type[Model]]) -> str:
    """The file's own trees if they serve every model, else spaCy, else Stanza."""
    trees = given_trees(examples)
    needs_heads = any(model.structure == "dependencies" for model in models)
    if "dependencies" in trees or (trees and not needs_heads):
        return GIVEN
    return "spacy" if _small_pipeline(language) else "stanza"


def vectors(language: str) -> str:
    pipeline = _small_pipeline(language)
    return re.sub("_sm$", "_lg" if language == "en" else "_md", pipeline) if pipeline else NONE


def transformer(language: str) -> str:
    """The one to fine-tune."""
    multilingual = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    return FineTunedTransformer().transformer if language == "en" else multilingual


def vector_scale(vectors: Vectors | None) -> float | None:
    """These vectors have six times the size of English ones, which saturates the BiLSTM."""
    return 0.35 if vectors and vectors.spacy == "zh_core_web_md" else None


def _small_pipeline(language: str) -> str | None:
    try:
        return default_pipeline(language)
    except TreewiseError:
        return None


def sizes(task: str, pretrained: bool) -> dict[str, Any]:
    return {
        **({"freeze_embeddings": True} if pretrained else {"embedding_size": 100}),
        "node_size": 128,
        "tag_size": 32,
        "tree_layers": 2,
        "head_size": 128,
        "dropout": 0.1 if task == "pair" else 0.2 if TASKS[task].labels_spans else 0.4,
        "train_on_tiles": True,  # a user's spans need not be nodes of a parser's tree
    }


def fine_tuning(examples: int, epochs: int | None, language: str) -> dict[str, Any]:
    """The word encoder's own defaults, stretched for a small file."""
    usual = FineTunedTransformer.prefers
    batch_size = min(usual["batch_size"], max(8, examples // 50))
    updates = ceil(examples / batch_size)
    epochs = epochs or min(20, max(usual["epochs"], ceil(_FEWEST_TUNING_UPDATES / updates)))
    return {
        "transformer": transformer(language),
        "batch_size": batch_size,
        "epochs": epochs,
        "keep_best": min(5, ceil(epochs / 2)),
        "dropout": usual["dropout"],
    }


def schedule(examples: int, epochs: int | None, as_release_1: bool) -> dict[str, Any]:
    """With no number of epochs, the rate falls as the dev score stalls, until it stays flat."""
    batch_size = min(32, max(8, examples // 20))
    updates = ceil(examples / batch_size)
    patience = max(5, ceil(_UPDATES_OF_PATIENCE / updates))
    most = epochs or max(20, ceil(_FEWEST_UPDATES / updates))
    settings = {
        "batch_size": batch_size,
        "epochs": most,
        "patience": None if epochs else patience,
        "keep_best": min(5, ceil(most / 4)),  # a short run's first ones would drag its average down
    }
    return (
        settings
        if as_release_1
        else settings
        | {
            "epochs": epochs or 3 * most,
            "hidden_size": 64 if examples < _EXAMPLES_FOR_FULL_SIZE else 100,
            "lr": 0.004,
            "lr_decay": 0.5,
            "decay_patience": max(2, patience // 3),
        }
    )

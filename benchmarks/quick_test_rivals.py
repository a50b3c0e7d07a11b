"""The kernel model without a parser, against `linear` and the BiLSTM, on 1,000 decisions."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from quick_test_corpora import PIPELINES, Pool, draw

from treewise import kernel
from treewise.common.tasks import TASKS
from treewise.components.lessons import Lesson, Question
from treewise.config.defaults import TrainingSet, defaults
from treewise.config.features import FeatureSettings
from treewise.config.run import Run
from treewise.corpus.checks import label_counts
from treewise.corpus.metrics import headline, score_labels
from treewise.corpus.records import Example
from treewise.features.store import write_features
from treewise.features.vectors import spacy_vectors
from treewise.linear import fitting as linear
from treewise.training import neural
from treewise.training.checkpoints import Checkpoints
from treewise.training.outcome import Scorer
from treewise.training.processor import torch_restored
from treewise.training.skew import fallback_label
from treewise.training.stored import Preparation

DECISIONS = {"train": 1000, "dev": 200, "test": 1500}  # only the rivals see `dev`
Splits = dict[str, list[Example]]


def against(rival: str, pool: Pool, seed: int) -> dict[str, object]:
    rows = _split_rows(pool, seed)
    splits = {name: [pool.examples[row] for row in own] for name, own in rows.items()}
    groups, test = pool.groups[rows["train"]], splits["test"]
    state = kernel.fit(pool.task, pool.metric, splits["train"], groups, pool.vectors, parser=False)
    score = _score(pool.metric, state["labels"], test, kernel.predict(state, test, pool.vectors))
    return {"kernel": score, rival: RIVALS[rival](pool, splits)}


def _split_rows(pool: Pool, seed: int) -> dict[str, np.ndarray]:
    rng, counts = np.random.default_rng(seed), [len(e.instances) for e in pool.examples]
    example_of, left = np.repeat(np.arange(len(counts)), counts), np.arange(sum(counts))
    splits = {}
    for name, size in DECISIONS.items():
        rows, rest = draw(pool.groups[example_of[left]], size, rng)
        splits[name] = np.unique(example_of[left[rows]])
        left = left[rest]
    return splits


def _linear(pool: Pool, splits: Splits) -> float:
    train, dev, test = splits.values()
    labels = sorted(label_counts(train))
    answers = np.array([labels.index(label) for label in _gold(train)])
    score = partial(_score, pool.metric, labels)
    lesson = Lesson(
        pool.task,
        pool.metric,
        labels,
        _questions(train),
        answers,
        _questions(dev),
        partial(score, dev),
    )
    return score(test, linear.predict(linear.fit(lesson), pool.task, _questions(test)))


def _bilstm(pool: Pool, splits: Splits) -> float:
    """With the default settings. Spans are read by `pooling`, over the same BiLSTM."""
    dataset, train = pool.dataset, splits["train"]
    settings = defaults(dataset, {}, TrainingSet(size=len(train), labels=label_counts(train)))
    model = "pooling" if TASKS[pool.task].labels_spans else "bilstm"
    run = Run.of(pool.task, model, "ce", 1, settings)
    vectors = partial(spacy_vectors, PIPELINES[dataset.language])
    preparation = Preparation(dataset.language, None, dataset.one_sentence, {})
    with TemporaryDirectory() as name, torch_restored():
        folder = Path(name)
        features = write_features(folder, splits, FeatureSettings.of(run), vectors, {}, {}, [])
        fallback = fallback_label(pool.metric, features.batcher("train"))
        scorer = Scorer(run, pool.metric, folder, fallback)
        checkpoints = Checkpoints(folder / "checkpoints", run.training.keep_best)
        neural.train(scorer, features, preparation, None, "cpu", checkpoints, lambda _: None)
    return scorer.scores["weights"]["test"][headline(pool.metric)]


def _gold(examples: list[Example]) -> list[str]:
    return [instance.label for example in examples for instance in example.instances]


def _score(metric: str, labels: list[str], examples: list[Example], chances: np.ndarray) -> float:
    predicted = [labels[i] for i in chances.argmax(axis=1)]
    return score_labels(metric, _gold(examples), predicted)[headline(metric)]


def _questions(examples: list[Example]) -> list[Question]:
    return [
        Question(tuple(text.raw for text in example.texts), instance.spans)
        for example in examples
        for instance in example.instances
    ]


RIVALS = {"linear": _linear, "bilstm": _bilstm}

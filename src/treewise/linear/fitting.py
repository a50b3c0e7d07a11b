"""Fitting a linear SVM, choosing its few settings on dev, and predicting with it."""

import warnings
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import softmax
from sklearn.svm import LinearSVC

from treewise.common.errors import TreewiseError
from treewise.components.lessons import Fitted, Lesson, Question
from treewise.linear.weighting import count, vocabulary, weigh

Weights = NDArray[Any] | None  # of each label
# Of settings that tie on dev, the earliest is chosen.
COSTS = (0.3, 0.1, 1.0, 0.03, 0.01)
SHIFTS = (0.0, -0.1, 0.1, -0.2, 0.2, -0.3, 0.3, -0.4, 0.4, -0.6, 0.6)
SEARCHABLE = 200_000_000  # stored values times classes; beyond it the grid takes many minutes
GATE_COST, ROLE_COST = 0.5, 1.0  # `srl` has too many candidates to fit them repeatedly
NON_ARGUMENTS = 800_000  # the most that `srl` trains on; the threshold makes up for the rest
MOST_LABELS = 1000  # each has an SVM and a weight for every feature: thousands take gigabytes
SHARPNESS = 3.0  # margins lie near -1 and 1, where a plain softmax would be almost flat


def fit(lesson: Lesson) -> Fitted:
    if not lesson.questions:
        raise TreewiseError("there is nothing to learn from", "Add labelled training examples.")
    if len(lesson.labels) > MOST_LABELS:
        raise TreewiseError(
            f"the linear model takes up to {MOST_LABELS:,} labels, not {len(lesson.labels):,}",
            "Check that the label column holds classes. Merge rare ones, or train a network.",
        )
    questions, answers = _training_set(lesson)
    batches = list(count(lesson.task, questions))
    shared = vocabulary(batches) | {"label_count": np.array([len(lesson.labels)])}
    rows = weigh(shared, batches)
    del batches
    search = _srl_models if lesson.task == "srl" else _models
    models = (shared | model for model in search(rows, answers, lesson.class_weights))
    if not lesson.dev:
        return next(models) | {"notes": ["Nothing was chosen: dev has no questions."]}
    dev = weigh(shared, count(lesson.task, lesson.dev))
    return max(models, key=lambda model: lesson.dev_score(_probabilities(model, dev)))


def predict(fitted: Fitted, task: str, questions: Sequence[Question]) -> NDArray[np.float32]:
    """Probabilities [questions, labels], not calibrated. A label never trained on has none."""
    parts = [_probabilities(fitted, weigh(fitted, [batch])) for batch in count(task, questions)]
    return np.concatenate([np.zeros((0, fitted["label_count"][0]), np.float32), *parts])


def _training_set(lesson: Lesson) -> tuple[Sequence[Question], NDArray[Any]]:
    answers = np.asarray(lesson.answers)
    if lesson.task != "srl":
        return lesson.questions, answers
    kept = answers != 0
    kept[np.random.default_rng(0).permutation(np.flatnonzero(~kept))[:NON_ARGUMENTS]] = True
    return [lesson.questions[i] for i in np.flatnonzero(kept).tolist()], answers[kept]


def _models(rows: csr_matrix, answers: NDArray[Any], weights: Weights) -> Iterator[Fitted]:
    given = "unweighted" if weights is None else "weighted"
    if rows.nnz * len(np.unique(answers)) > SEARCHABLE:
        note = f"Too large to search on dev: C = {COSTS[1]:g}, {given} classes."
        yield _svm(rows, answers, COSTS[1], _by_label(weights, answers)) | {"notes": [note]}
        return
    for cost in COSTS:
        for kind, weighting in {given: _by_label(weights, answers), "balanced": "balanced"}.items():
            model = _svm(rows, answers, cost, weighting)
            note = f"Chosen on dev: C = {cost:g}, {kind} classes"
            if len(model["classes"]) != 2:
                yield model | {"notes": [f"{note}."]}
                continue
            for shift in SHIFTS:
                bias = model["bias"] - np.array([0, shift], np.float32)
                yield model | {"bias": bias, "notes": [f"{note}, threshold {shift:g}."]}


def _srl_models(rows: csr_matrix, answers: NDArray[Any], weights: Weights) -> Iterator[Fitted]:
    """A gate finds the arguments, so the many roles are fitted on the few rows that have one."""
    is_argument = answers != 0
    if is_argument.all() or not is_argument.any():
        yield from _models(rows, answers, weights)
        return
    gate = _svm(rows, is_argument, GATE_COST)
    arguments = rows[is_argument]
    # A weight for every role and every feature of the non-arguments would take hundreds of MB.
    columns = np.flatnonzero(arguments.getnnz(axis=0))
    # The gate's threshold stands in for the weight of having no role.
    relative = None if weights is None else weights / weights[answers[is_argument]].mean()
    weighting = _by_label(relative, answers[is_argument])
    roles = _svm(arguments[:, columns], answers[is_argument], ROLE_COST, weighting)
    roles |= {"role_columns": columns, "gate_weights": gate["weights"][:, 1].copy()}
    for shift in SHIFTS:
        yield roles | {
            "gate_bias": gate["bias"][1:] - np.float32(shift),
            "notes": [f"Chosen on dev: argument threshold {shift:g}."],
        }


def _by_label(weights: Weights, answers: NDArray[Any]) -> dict[int, float] | None:
    return None if weights is None else {int(i): float(weights[i]) for i in np.unique(answers)}


def _svm(rows: csr_matrix, answers: NDArray[Any], cost: float, weighting: object = None) -> Fitted:
    """Weights [features, classes present]. Of two classes, the first keeps a margin of 0."""
    classes = np.unique(answers).astype(np.int64)
    weights = np.zeros((rows.shape[1], len(classes)), np.float32)
    bias = np.zeros(len(classes), np.float32)
    if len(classes) > 1:
        svm = LinearSVC(C=cost, class_weight=weighting, dual=True, tol=0.1, random_state=0)
        # The warnings are of convergence, or of many rare classes. Only a main thread that waits
        # for liblinear, rather than runs it, can answer Ctrl-C.
        with warnings.catch_warnings(action="ignore"), ThreadPool(1) as pool:
            pool.apply(svm.fit, (rows, answers.astype(np.int64)))
        weights[:, -len(svm.coef_) :], bias[-len(svm.coef_) :] = svm.coef_.T, svm.intercept_
    return {"classes": classes, "weights": weights, "bias": bias}


def _probabilities(fitted: Fitted, rows: csr_matrix) -> NDArray[np.float32]:
    scores = np.full((rows.shape[0], fitted["label_count"][0]), -np.inf, np.float32)
    gated = "gate_weights" in fitted
    margins = (rows[:, fitted["role_columns"]] if gated else rows) @ fitted["weights"]
    margins += fitted["bias"]
    scores[:, fitted["classes"]] = margins
    if gated:  # the best role wins just when the gate's margin is positive
        scores[:, 0] = margins.max(axis=1) - (rows @ fitted["gate_weights"] + fitted["gate_bias"])
    return softmax(SHARPNESS * scores, axis=1)

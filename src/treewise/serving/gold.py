"""The labels of a file that may have none, and how a prediction compares with them."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.corpus.recognising import TABLE
from treewise.corpus.records import Example, Span
from treewise.corpus.userfiles import Input
from treewise.serving.answers import Prediction
from treewise.serving.keys import offsets_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GoldSpan:
    texts: list[str]  # of the anchor, if the task has one, and of the span
    gold: list[str]
    predicted: list[str]
    decision: Prediction | None  # None for an argument that the model did not find

    @property
    def is_wrong(self) -> bool:
        return set(self.gold) != set(self.predicted)


@dataclass(frozen=True)
class Gold:
    is_wrong: bool
    label: str | None  # None in the span tasks
    spans: list[GoldSpan]


def gold_of(example: Example, prediction: Prediction, task: str) -> Gold:
    """Spans are matched by their offsets, as `treewise score` matches them."""
    if not TASKS[task].labels_spans:
        label = example.instances[0].label
        return Gold(label != prediction["label"], label, [])
    labels: dict[tuple[Span, ...], list[str]] = {}
    for instance in example.instances:
        if instance.label:
            labels.setdefault(instance.spans, []).append(instance.label)
    decisions = {offsets_of(span, task): span for span in prediction["spans"]}
    spans = [
        GoldSpan(
            [example.texts[0].raw[start:end] for start, end in place],
            labels.get(place, []),
            decisions[place]["labels"] if place in decisions else [],
            decisions.get(place),
        )
        for place in sorted(labels.keys() | decisions.keys())
    ]
    return Gold(any(span.is_wrong for span in spans), None, spans)


def required_labels(source: Input, task: str, known: Collection[str]) -> list[Example]:
    """All the examples, as `check` reads them. `known` are the model's labels."""
    needs = "--errors needs a label for each example"
    try:
        examples = _labelled(source, task, known, None)
    except TreewiseError as error:
        remedy = f"{needs}. {error.remedy}"
        raise TreewiseError(error.cause, remedy, file=error.file, line=error.line) from None
    if not examples:
        remedy = f"{needs}. Name their column with --label-column, or leave --errors out."
        raise TreewiseError("there are no labels here", remedy, file=source.path)
    return examples


def optional_labels(source: Input, task: str, known: Collection[str], most: int) -> list[Example]:
    """The first examples with their labels, or none if the file has no labels that can be read."""
    try:
        return _labelled(source, task, known, most)
    except TreewiseError as error:
        place = f"line {error.line}: " if error.line else ""
        log.warning("The page has no gold labels: %s%s.", place, error.cause.rstrip("."))
        return []


def _labelled(source: Input, task: str, known: Collection[str], most: int | None) -> list[Example]:
    """Empty for a file without labels; an error for one whose labels are faulty."""
    notes: list[str] = []
    examples: list[Example] = []
    try:
        examples.extend(islice(source.examples(task, note=notes.append), most))
    except TreewiseError:
        if _has_labels(examples, source, task, known) or _names_a_label_column(source, task):
            raise
        return []
    if not _has_labels(examples, source, task, known):
        return []
    for note in notes:
        log.warning("%s", note)
    return examples


def _has_labels(examples: list[Example], source: Input, task: str, known: Collection[str]) -> bool:
    found = {one.label for example in examples for one in example.instances if one.label}
    if not found or source.format != TABLE or _names_a_label_column(source, task):
        return bool(found)
    # Without a header, the ends of lines of prose can pass for labels, and so can any subfolders.
    return not found.isdisjoint(known) or "label_column" in source.options


def _names_a_label_column(source: Input, task: str) -> bool:
    layout = source.layout(task) if source.path.is_file() else None
    return layout is not None and layout.header is not False

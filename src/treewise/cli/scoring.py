"""`treewise score`."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from treewise import metrics
from treewise.cli.keys import read_key
from treewise.cli.options import Reading
from treewise.corpus.formats.lines import numbered_lines
from treewise.corpus.recognising import TABLE
from treewise.corpus.records import NO_LABEL, Span
from treewise.corpus.userfiles import Input, on_disk, opened
from treewise.errors import TreewiseError
from treewise.serving import ANCHORS
from treewise.tasks import TASKS

log = logging.getLogger(__name__)
_RELATIONS = ("semeval", "tacred", "brat")
_NOT_OURS = "this line is not one that `treewise predict` writes for this task"

Labelled = tuple[tuple[Span, ...], str]


def score(
    gold: Path, predicted: Path, metric: str, task: str | None, reading: Reading, as_json: bool
) -> None:
    labels_spans = task is not None and TASKS[task].labels_spans
    if labels_spans != (metric == "span-f1"):
        raise TreewiseError(
            "span-f1 is the metric of the span tasks, and only of them",
            "Pass it together with --task entity, role, coref or srl.",
        )
    with opened(gold, reading.options) as source, on_disk(predicted) as (path, _):
        if task and labels_spans:
            truth, guesses = _span_decisions(source, path, task)
        else:
            truth, guesses = _decisions(source, path, task, reading)
    scores = metrics.score_labels(metric, truth, guesses)
    headline = scores.pop(metrics.headline(metric))
    counts = {"gold": sum(map(bool, truth)), "predicted": sum(map(bool, guesses))}
    if as_json:
        print(json.dumps({"metric": metric, "score": headline, **scores, **counts}))
    else:
        print(f"{metrics.TITLES[metric]}: {headline:.2f}")
        parts = [f"{name} {value:.2f}" for name, value in scores.items()]
        print(", ".join([*parts, *(f"{count:,} {name}" for name, count in counts.items())]))


def _decisions(
    source: Input, path: Path, task: str | None, reading: Reading
) -> tuple[list[str], list[str]]:
    has_layout = task or reading.format or source.options.keys() - {"encoding"}
    keys = _readings(source, task, may_be_key=not has_layout)
    try:
        proposed = read_key(path, None) or _labels(Input(path, str(path), TABLE, {}), ["document"])
    except TreewiseError as error:
        remedy = "Give what `treewise predict` writes, or lines of an id, a tab and a label."
        raise TreewiseError(error.cause, remedy, file=path, line=error.line) from None
    key = max(keys, key=lambda labels: len(labels.keys() & proposed.keys()))
    if stray := next((id for id in proposed if id not in key), None):
        raise TreewiseError(
            f"the id {stray[:40]!r} is not in {source.shown}",
            "Check that the files belong together.",
            file=path,
        )
    if len(proposed) < len(key):
        log.warning("Without a prediction, and so missed: %d.", len(key) - len(proposed))
    if foreign := {*proposed.values()} - {*key.values()}:
        log.warning("Labels that the gold file lacks: %d, such as %r.", len(foreign), min(foreign))
    return list(key.values()), [proposed.get(id, NO_LABEL) for id in key]


def _readings(source: Input, task: str | None, may_be_key: bool) -> list[dict[str, str]]:
    """The labels by id, in each way that the file can be read: its first column may be either."""
    readers: list[Callable[[], dict[str, str] | None]] = []
    if may_be_key and source.format == TABLE and source.path.is_file():
        readers.append(partial(read_key, source.path, source.options.get("encoding")))
    tasks = ["relation"] if source.format in _RELATIONS else ["document", "pair"]
    readers.append(partial(_labels, source, [task] if task else tasks))
    found, errors = [], []
    for read in readers:
        try:
            found.append(read())
        except TreewiseError as error:
            errors.append(error)
    if not any(found):
        raise errors[0]
    return [labels for labels in found if labels]


def _labels(source: Input, tasks: list[str]) -> dict[str, str]:
    """Only ids and labels count, so any of the tasks will do."""
    try:
        examples = source.labelled(tasks[0])
    except TreewiseError as error:
        with suppress(TreewiseError):
            if tasks[1:]:
                return _labels(source, tasks[1:])
        raise error
    return {example.id: str(example.instances[0].label) for example in examples}


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in numbered_lines(path, None):
        try:
            yield number, json.loads(line)
        except (ValueError, RecursionError):
            raise TreewiseError("this is not JSON", "Correct it.", file=path, line=number) from None


def _span_decisions(source: Input, path: Path, task: str) -> tuple[list[str], list[str]]:
    gold = _by_text(
        (example.texts[0].raw, [(i.spans, i.label) for i in example.instances if i.label])
        for example in source.labelled(task)
    )
    proposed = _by_text(_predicted_spans(path, task))
    hits = [label for *_, label in (gold & proposed).elements()]
    missed = [label for *_, label in (gold - proposed).elements()]
    false = [label for *_, label in (proposed - gold).elements()]
    return hits + missed + [NO_LABEL] * len(false), hits + [NO_LABEL] * len(missed) + false


def _predicted_spans(path: Path, task: str) -> Iterator[tuple[str, list[Labelled]]]:
    def offsets(span: dict[str, Any]) -> tuple[Span, ...]:
        parts = [span[ANCHORS[task]], span] if task in ANCHORS else [span]
        return tuple((int(part["start"]), int(part["end"])) for part in parts)

    for number, record in _records(path):
        try:
            spans = [(offsets(s), str(label)) for s in record["spans"] for label in s["labels"]]
            yield str(record["text"]), spans
        except (KeyError, TypeError, ValueError):
            raise TreewiseError(_NOT_OURS, "Check --task.", file=path, line=number) from None


def _by_text(rows: Iterable[tuple[str, list[Labelled]]]) -> Counter[tuple[str, Any, str]]:
    """Spans are matched by their text, as adjacent rows about one text are one example."""
    counts: Counter[tuple[str, Any, str]] = Counter()
    for text, group in groupby(rows, key=lambda row: row[0]):
        counts.update({(text, *labelled) for _, found in group for labelled in found})
    return counts

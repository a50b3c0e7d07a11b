"""`treewise score`."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from treewise import metrics
from treewise.cli.inputs import Input, on_disk, opened
from treewise.cli.options import Reading
from treewise.cli.recognising import TABLE, beginning
from treewise.config.tasks import TASKS
from treewise.corpus.formats.lines import located, numbered_lines
from treewise.corpus.formats.tabular.values import name_of
from treewise.corpus.records import NO_LABEL, Span
from treewise.errors import TreewiseError
from treewise.serving import ANCHORS

log = logging.getLogger(__name__)
_RELATION_FORMATS = ("semeval", "tacred", "brat")
_KEY_LINE = re.compile(r"(?!text\t)[^\s,]+\t[^\t\n]+(\n|$)", re.IGNORECASE)
_NOT_OURS = "this line is not one that `treewise predict` writes for this task"

Answer = tuple[int | None, str, str]  # line, id, label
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
    with opened(gold, reading) as source, on_disk(predicted) as (path, _):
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
    key = _by_id(_gold_answers(source, task, reading), source.path)
    if not key:
        raise TreewiseError("there are no answers", "Check the file.", file=source.path)
    is_json = beginning(path, None).startswith("{")
    proposed = _by_id(_predicted_answers(path) if is_json else _tabbed_answers(path, None), path)
    if stray := next((id for id in proposed if id not in key), None):
        raise TreewiseError(
            f"the id {stray!r} is not in {source.shown}",
            "Check that the files belong together. If the gold file has texts and no header, "
            "pass --task.",
            file=path,
        )
    if len(proposed) < len(key):
        log.warning("Without a prediction, and so missed: %d.", len(key) - len(proposed))
    if foreign := {*proposed.values()} - {*key.values()}:
        log.warning("Labels that the gold file lacks: %d, such as %r.", len(foreign), min(foreign))
    return list(key.values()), [proposed.get(id, NO_LABEL) for id in key]


def _gold_answers(source: Input, task: str | None, reading: Reading) -> Iterator[Answer]:
    is_data = (
        task or reading.format or source.format != TABLE or source.options.keys() - {"encoding"}
    )
    if not is_data and _KEY_LINE.match(beginning(source.path, reading.encoding)):
        return _tabbed_answers(source.path, reading.encoding)
    # Only ids and labels count, and any table of a sentence task gives those as `document`.
    task = task or ("relation" if source.format in _RELATION_FORMATS else "document")
    return ((None, e.id, str(e.instances[0].label)) for e in source.labelled(task))


def _tabbed_answers(path: Path, encoding: str | None) -> Iterator[Answer]:
    for position, (number, line) in enumerate(numbered_lines(path, encoding)):
        fields = [field.strip() for field in line.strip().split("\t")]
        if len(fields) != 2:
            raise TreewiseError(
                "the line is not an id, a tab and a label",
                "Correct it, or give the JSON Lines that `treewise predict` writes.",
                file=path,
                line=number,
            )
        if position or fields[0].lower() != "id":
            yield number, fields[0], fields[1]


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in numbered_lines(path, None):
        try:
            yield number, json.loads(line)
        except (ValueError, RecursionError):
            raise TreewiseError("this is not JSON", "Correct it.", file=path, line=number) from None


def _predicted_answers(path: Path) -> Iterator[Answer]:
    for position, (number, record) in enumerate(_records(path), 1):
        if not isinstance(record, dict) or "spans" in record or "label" not in record:
            remedy = "For a span task, pass --task and --metric span-f1."
            raise TreewiseError(_NOT_OURS, remedy, file=path, line=number)
        yield number, record.get("id", position), record["label"]


def _by_id(answers: Iterable[Answer], path: Path) -> dict[str, str]:
    found = {}
    for line, given, label in answers:
        with located(path, line):
            if (id := name_of(given, "id")) in found:
                raise TreewiseError(f"the id {id!r} occurs twice", "Give each example its own.")
            found[id] = name_of(label, "label")
    return found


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

"""Files of predictions, matched with the right answers."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from treewise.cli.keys import Key, read_key
from treewise.cli.options import Reading
from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.corpus.formats.lines import numbered_lines
from treewise.corpus.groups import groups_of
from treewise.corpus.metrics import null_warning
from treewise.corpus.recognising import TABLE
from treewise.corpus.records import NO_LABEL, Span
from treewise.corpus.userfiles import Input, on_disk, opened
from treewise.serving import ANCHORS

log = logging.getLogger(__name__)
_RELATIONS = ("semeval", "tacred", "brat", "ddi")
_NOT_OURS = "this line is not one that `treewise predict` writes for this task"
_COLUMNS = ["example", "gold", "predicted"]

Labelled = tuple[tuple[Span, ...], str]


@dataclass(frozen=True)
class Matched:
    tables: list[pd.DataFrame]  # a decision table for each file
    groups: Callable[[], dict[str, int]]  # by example; only a comparison needs them


def matched(
    gold: Path, files: Sequence[Path], task: str | None, reading: Reading, metric: str
) -> Matched:
    with opened(gold, reading.options) as source:
        if task and TASKS[task].labels_spans:
            return _spans(source, files, task, one_label=metric == "accuracy")
        return _labels_by_id(source, files, task, reading, metric)


def _labels_by_id(
    source: Input, files: Sequence[Path], task: str | None, reading: Reading, metric: str
) -> Matched:
    has_layout = task or reading.format or source.options.keys() - {"encoding", "group_column"}
    keys = _readings(source, task, may_be_key=not has_layout)
    proposals = [_proposed(file) for file in files]
    guessed = {*proposals[0].values()}
    # A model may know the classes by number.
    if source.path.suffix == ".parquet" and guessed.isdisjoint(keys[0].labels.values()):
        keys += _readings(source.with_class_numbers(), task, may_be_key=False)
    key = max(
        keys,
        key=lambda key: (
            len(key.labels.keys() & proposals[0].keys()),
            len(guessed & {*key.labels.values()}),
        ),
    )
    if metric == "tacred" and (doubt := null_warning(key.labels.values())):
        log.warning(doubt)
    tables = []
    for file, proposed in zip(files, proposals, strict=True):
        if key.examples and proposed.keys() - key.labels.keys():
            left_out = _ids(source, key.task) - key.labels.keys()  # `predict` reads those rows too
            proposed = {id: label for id, label in proposed.items() if id not in left_out}
        _check(proposed, key.labels, source, file, f"{file}: " * (len(files) > 1))
        rows = [(id, label, proposed.get(id, NO_LABEL)) for id, label in key.labels.items()]
        tables.append(pd.DataFrame(rows, columns=_COLUMNS))
    # A file with ids and texts is read in both ways, and only the last of them has the texts.
    fullest = [other for other in keys if other.labels == key.labels][-1]
    return Matched(tables, partial(_groups, fullest, source.format))


def _ids(source: Input, task: str) -> set[str]:
    with suppress(TreewiseError):
        return {example.id for example in source.examples(task, False, lambda _: None)}
    return set()


def _groups(key: Key, format: str) -> dict[str, int]:
    if key.examples:
        ids = (example.id for example in key.examples)
        return dict(zip(ids, groups_of(key.examples, format), strict=True))
    numbers: dict[str | tuple[str], int] = {}
    return {id: numbers.setdefault(key.groups.get(id, (id,)), len(numbers)) for id in key.labels}


def _proposed(file: Path) -> dict[str, str]:
    with on_disk(file) as (path, _):
        try:
            key = read_key(path, None) or _labels(Input(path, str(path), TABLE, {}), ["document"])
        except TreewiseError as error:
            remedy = "Give what `treewise predict` writes, or lines of an id, a tab and a label."
            raise TreewiseError(error.cause, remedy, file=path, line=error.line) from None
    return key.labels


def _check(
    proposed: dict[str, str], key: dict[str, str], source: Input, file: Path, place: str
) -> None:
    if stray := next((id for id in proposed if id not in key), None):
        raise TreewiseError(
            f"the id {stray[:40]!r} is not in {source.shown}",
            "Check that the files belong together.",
            file=file,
        )
    if len(proposed) < len(key):
        log.warning("%sWithout a prediction, and so missed: %d.", place, len(key) - len(proposed))
    if foreign := {*proposed.values()} - {*key.values()}:
        message = "%sLabels that the gold file lacks: %d, such as %r."
        log.warning(message, place, len(foreign), min(foreign))


def _readings(source: Input, task: str | None, may_be_key: bool) -> list[Key]:
    """Each way that the file can be read: its first column may be an id or a text."""
    readers: list[Callable[[], Key | None]] = []
    if may_be_key and source.format == TABLE and source.path.is_file():
        options = map(source.options.get, ("encoding", "group_column"))
        readers.append(partial(read_key, source.path, *options))
    tasks = ["relation"] if source.format in _RELATIONS else ["document", "pair", "relation"]
    readers.append(partial(_labels, source, [task] if task else tasks))
    found, errors = [], []
    for read in readers:
        try:
            found.append(read())
        except TreewiseError as error:
            errors.append(error)
    if keys := [key for key in found if key and key.labels]:
        return keys
    raise errors[0]


def _labels(source: Input, tasks: list[str]) -> Key:
    """Any of the tasks will do, as each gives ids and labels."""
    try:
        examples = source.labelled(tasks[0])
    except TreewiseError as error:
        with suppress(TreewiseError):
            if tasks[1:]:
                return _labels(source, tasks[1:])
        raise error
    return Key(
        {e.id: str(e.instances[0].label) for e in examples}, examples=examples, task=tasks[0]
    )


def _spans(source: Input, files: Sequence[Path], task: str, one_label: bool) -> Matched:
    examples = source.labelled(task)
    gold = _by_text(
        (example.texts[0].raw, [(i.spans, i.label) for i in example.instances if i.label])
        for example in examples
    )
    tables = []
    for file in files:
        with on_disk(file) as (path, _):
            proposed = _by_text(_predicted_spans(path, task, one_label))
        rows = [(text, label, label) for text, _, label in (gold & proposed).elements()]
        rows += [(text, label, NO_LABEL) for text, _, label in (gold - proposed).elements()]
        rows += [(text, NO_LABEL, label) for text, _, label in (proposed - gold).elements()]
        tables.append(pd.DataFrame(rows, columns=_COLUMNS))

    def groups() -> dict[str, int]:
        texts = [example.texts[0].raw for example in examples]
        known = dict(zip(texts, groups_of(examples, source.format), strict=True))
        strays = sorted({text for table in tables for text in table["example"]} - known.keys())
        return known | {text: number for number, text in enumerate(strays, len(examples))}

    return Matched(tables, groups)


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in numbered_lines(path, None):
        try:
            yield number, json.loads(line)
        except (ValueError, RecursionError):
            raise TreewiseError("this is not JSON", "Correct it.", file=path, line=number) from None


def _predicted_spans(
    path: Path, task: str, one_label: bool
) -> Iterator[tuple[str, list[Labelled]]]:
    def offsets(span: dict[str, Any]) -> tuple[Span, ...]:
        parts = [span[ANCHORS[task]], span] if task in ANCHORS else [span]
        return tuple((int(part["start"]), int(part["end"])) for part in parts)

    for number, record in _records(path):
        try:
            spans = [(offsets(s), str(label)) for s in record["spans"] for label in s["labels"]]
            if one_label and any(len(span["labels"]) > 1 for span in record["spans"]):
                cause = "a span has several labels, and accuracy would not count the wrong ones"
                raise TreewiseError(cause, "Use --metric span-f1.", file=path, line=number)
            yield str(record["text"]), spans
        except (KeyError, TypeError, ValueError):
            raise TreewiseError(_NOT_OURS, "Check --task.", file=path, line=number) from None


def _by_text(rows: Iterable[tuple[str, list[Labelled]]]) -> Counter[tuple[str, Any, str]]:
    """Spans are matched by their text, as adjacent rows about one text are one example."""
    counts: Counter[tuple[str, Any, str]] = Counter()
    for text, group in groupby(rows, key=lambda row: row[0]):
        counts.update({(text, *labelled) for _, found in group for labelled in found})
    return counts

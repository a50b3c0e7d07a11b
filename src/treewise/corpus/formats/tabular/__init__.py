"""Users' own files: tables of any common kind, plain text, and a folder per class."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from treewise.corpus.formats.request import Request
from treewise.corpus.formats.tabular import columns, plain
from treewise.corpus.formats.tabular.examples import example_of
from treewise.corpus.formats.tabular.opening import open_table
from treewise.corpus.formats.tabular.table import Job, Layout, Row, Table, TableOptions
from treewise.corpus.formats.tabular.values import folded, is_blank, name_of
from treewise.corpus.records import Example
from treewise.errors import TreewiseError
from treewise.tasks import TASKS

__all__ = ["Layout", "TableOptions", "describe", "example_from_row", "read"]

_Opener = Callable[[Job], AbstractContextManager[Table]]


def read(request: Request) -> Iterator[Example]:
    job = Job(request.task, request.accept(TableOptions, *TASKS), request.note)
    if not request.labelled:
        job = replace(job, options=job.options.model_copy(update={"labelled": False}))
    examples = _examples(request, job)
    if job.options.labelled and TASKS[job.task].labels_spans:
        examples = _merged(examples, job)
    if job.options.labelled and job.options.group_column:
        examples = _noting_blank_groups(examples, job)
    return _with_unique_ids(examples, job) if job.options.labelled else examples


def describe(path: Path, task: str, options: Mapping[str, Any]) -> Layout:
    """How `read` understands a file or folder."""
    with _placed(path), open_table(path, _quiet_job(task, options)) as table:
        return table.layout


def example_from_row(
    row: Mapping[str, object] | str, task: str, options: Mapping[str, Any], id: str
) -> Example:
    """A row given from Python, or a bare text; unlabelled unless the options say otherwise."""
    job = _quiet_job(task, {"labelled": False, **options})
    if isinstance(row, str):
        return example_of({"text": row}, job, id)
    if not isinstance(row, Mapping):
        raise TreewiseError(f"a row is a {type(row).__name__}", "Give a string or a dictionary.")
    names = list(row)
    found = columns.named_columns(names, job)
    columns.check_columns(found, names, job)
    values = {field: row[names[position]] for field, position in found.items()}
    return example_of(values, job, _id(values, id))


def _quiet_job(task: str, options: Mapping[str, Any]) -> Job:
    request = Request(Path(), [], "", task, options, lambda _: None)
    return Job(task, request.accept(TableOptions, *TASKS), request.note)


@contextmanager
def _placed(path: Path) -> Iterator[None]:
    try:
        yield
    except TreewiseError as error:
        raise error.at(path, error.line) from None


def _id(values: Mapping[str, object], default: str) -> str:
    return default if is_blank(values.get("id")) else name_of(values["id"], "id")


def _sources(files: list[Path], job: Job) -> list[tuple[Path, _Opener]]:
    """Each file, unless together they are the text files of a folder per class."""
    if job.options.labelled and len({path.parent for path in files}) > 1:
        folder = Path(os.path.commonpath(files))
        texts = plain.visible(folder, files)
        if {path.suffix.lower() for path in texts} == {".txt"} and not _is_table(texts[0], job):
            job.note("each file is read as one text, labelled by its folder")
            return [(folder, lambda job: nullcontext(plain.folder_table(folder, texts, job)))]
    return [(path, partial(open_table, path)) for path in files]


def _is_table(path: Path, job: Job) -> bool:
    try:
        with open_table(path, replace(job, note=lambda _: None)):
            return True
    except TreewiseError:
        return False


def _rows(path: Path, opener: _Opener, job: Job) -> Iterator[Row]:
    def note(message: str) -> None:
        job.note(f"{path}: {message}")

    with _placed(path), opener(replace(job, note=note)) as table:
        yield from table.rows


def _examples(request: Request, job: Job) -> Iterator[Example]:
    sources = _sources(request.files, job)
    spellings: dict[str, tuple[str, str]] = {}
    for path, opener in sources:
        prefix = f"{os.path.relpath(path, request.root)}:" if len(sources) > 1 else ""
        count = skipped = 0
        for count, row in enumerate(_rows(path, opener, job), 1):
            place = str(row.file or path) + (f", row {row.record}" if row.record else "")
            try:
                if isinstance(row.values, TreewiseError):
                    raise row.values
                example = example_of(row.values, job, _id(row.values, f"{prefix}{count}"))
            except TreewiseError as error:
                _refuse_or_skip(error, place, row.line, job)
                skipped += 1
                continue
            if not job.options.exact_labels:
                _check_spelling(example, spellings, place, row.line)
            yield example
        if count == skipped and (skipped or job.options.labelled):
            cause = f"all {count:,} rows are broken" if skipped else "there are no rows of data"
            raise TreewiseError(cause, "Check the file.", file=path)


def _refuse_or_skip(error: TreewiseError, place: str, line: int | None, job: Job) -> None:
    if not job.options.skip_bad_rows:
        remedy = f"{error.remedy} To leave such rows out, pass --skip-bad-rows."
        raise TreewiseError(error.cause, remedy, file=place, line=line) from None
    job.note(f"skipped {TreewiseError(error.cause, file=place, line=line)}")


def _check_spelling(
    example: Example, spellings: dict[str, tuple[str, str]], place: str, line: int | None
) -> None:
    """Refuse `Good` beside `good`: one would become a class of its own, unnoticed."""
    for label in (instance.label for instance in example.instances if instance.label):
        here = f"on line {line}" if line else f"in {place}"
        first, there = spellings.setdefault(folded(label).rstrip(".") or label, (label, here))
        if label != first:
            raise TreewiseError(
                f"the label {label!r} is spelled {first!r} {there}",
                "Spell them alike, or pass --exact-labels if they are different labels.",
                file=place,
                line=line,
            )


def _merged(examples: Iterable[Example], job: Job) -> Iterator[Example]:
    """Adjacent rows about one text become one example."""
    for rows in _runs(examples):
        instances = [instance for row in rows for instance in row.instances]
        distinct = tuple(dict.fromkeys(instances))
        if repeats := len(instances) - len(distinct):
            job.note(f"example {rows[0].id}: {repeats} repeated row(s) counted once")
        predicates = tuple(dict.fromkeys(span for row in rows for span in row.predicates))
        group = max(row.group for row in rows)
        yield replace(rows[0], instances=distinct, predicates=predicates, group=group)


def _runs(examples: Iterable[Example]) -> Iterator[list[Example]]:
    """Another group begins another example, but one of an example's rows may name it for all."""
    for _, adjacent in groupby(examples, key=lambda example: example.texts):
        rows: list[Example] = []
        group = ""
        for row in adjacent:
            if group and row.group not in ("", group):
                yield rows
                rows = []
            rows.append(row)
            group = row.group or group
        yield rows


def _noting_blank_groups(examples: Iterable[Example], job: Job) -> Iterator[Example]:
    blank = []
    for example in examples:
        if not example.group:
            blank.append(example.id)
        yield example
    if blank:
        job.note(
            f"{len(blank):,} example(s) have a blank group and are grouped by their text alone, "
            f"the first being {blank[0]!r}"
        )


def _with_unique_ids(examples: Iterable[Example], job: Job) -> Iterator[Example]:
    uses: dict[str, int] = {}
    renamed = []
    for example in examples:
        id = example.id
        while id in uses:
            uses[example.id] += 1
            id = f"{example.id}#{uses[example.id]}"
        uses[id] = 1
        if id != example.id:
            renamed.append(id)
        yield replace(example, id=id)
    if renamed:
        job.note(f"{len(renamed):,} repeated id(s) were made unique, the first as {renamed[0]!r}")

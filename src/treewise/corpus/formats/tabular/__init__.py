"""Users' own files: tables of any common kind, plain text, and a folder per class."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.corpus.formats.lines import located
from treewise.corpus.formats.request import Request, checked
from treewise.corpus.formats.tabular import columns, folders, joining, labels
from treewise.corpus.formats.tabular.advice import keyword_advice
from treewise.corpus.formats.tabular.examples import example_of
from treewise.corpus.formats.tabular.opening import open_table
from treewise.corpus.formats.tabular.spans import check_counting
from treewise.corpus.formats.tabular.table import (
    SAMPLE_ROWS,
    Context,
    Layout,
    LeftOut,
    Row,
    TableOptions,
)
from treewise.corpus.records import Example

__all__ = ["Layout", "TableOptions", "describe", "example_from_row", "read"]


def read(request: Request) -> Iterator[Example]:
    options = request.accept(TableOptions, *TASKS)
    if not request.labelled:
        options = options.model_copy(update={"labelled": False})
    with located(os.path.commonpath(request.files)):
        context = Context(request.task, options, request.note, request.count)
        examples = _examples(request, context)
        if options.labelled:
            if not options.exact_labels:
                examples = joining.with_labels(examples, context)
            if TASKS[context.task].labels_spans and not options.slice_column:
                examples = joining.merged(examples, context)
            examples = joining.with_unique_ids(examples, context)
        yield from examples


def describe(path: Path, task: str, options: Mapping[str, Any]) -> Layout:
    """How `read` understands a file or folder."""
    context = Context(task, checked(TableOptions, options))
    with open_table(folders.shards(path)[0], context) as table:
        return table.layout


def example_from_row(
    row: Mapping[str, object] | str, task: str, options: Mapping[str, Any], id: str
) -> Example:
    """A row given from Python, or a bare text; unlabelled unless the options say otherwise."""
    context = Context(task, checked(TableOptions, {"labelled": False, **options}))
    if not isinstance(row, str | Mapping):
        raise TreewiseError(f"a row is a {type(row).__name__}", "Give a string or a dictionary.")
    with keyword_advice():
        if isinstance(row, Mapping):
            found = columns.named_columns(names := list(row), context)
            columns.check_columns(found, names, [list(row.values())], context)
            values = {field: row[names[position]] for field, position in found.items()}
        else:
            values = {"text": row}
        if isinstance(example := example_of(values, context, id), LeftOut):
            raise TreewiseError("the label is missing or empty", "Fill it in.")
    return example


def _examples(request: Request, context: Context) -> Iterator[Example]:
    if texts := _texts_in_folders(request.files, context):
        context.note("each file is read as one text, labelled by its folder")
        tables = [Path(os.path.commonpath(request.files))]
    else:
        tables = [shard for path in request.files for shard in folders.shards(path)]
    spellings = labels.Spellings()
    for path in tables:
        prefix = f"{os.path.relpath(path, request.root)}:" if len(tables) > 1 else ""
        yield from _of_one_file(_rows(path, texts, context), path, prefix, spellings, context)


def _texts_in_folders(files: list[Path], context: Context) -> list[Path]:
    """Empty unless the files together are the texts of a folder per class."""
    if not context.options.labelled or len({path.parent for path in files}) < 2:
        return []
    texts = folders.visible(Path(os.path.commonpath(files)), files)
    are_texts = {path.suffix.lower() for path in texts} == {".txt"}
    return texts if are_texts and not _is_table(texts[0], context) else []


def _is_table(path: Path, context: Context) -> bool:
    try:
        with open_table(path, Context(context.task, context.options)):
            return True
    except TreewiseError:
        return False


def _rows(path: Path, texts: list[Path], context: Context) -> Iterator[Row]:
    def note(message: str) -> None:
        context.note(f"{path}: {message}")

    with open_table(path, replace(context, note=note), texts) as table:
        guessed = [
            f"{name!r} as the {field}"
            for field, name in table.layout.used.items()
            if table.layout.header is not False and columns.is_alias(field, name, context)
        ]
        if guessed:
            note(f"read the column {', '.join(guessed)}")
        sample = list(islice(table.rows, SAMPLE_ROWS if columns.span_names(context.task) else 0))
        check_counting((row.values for row in sample if isinstance(row.values, Mapping)), context)
        yield from chain(sample, table.rows)


def _of_one_file(
    rows: Iterable[Row], path: Path, prefix: str, spellings: labels.Spellings, context: Context
) -> Iterator[Example]:
    kept, broken, classes = 0, 0, set[str]()
    left_out: dict[LeftOut, None] = {}
    for number, row in enumerate(rows, 1):
        place = str(row.file or path) + (f", row {row.record}" if row.record else "")
        try:
            values, id = row.sound(), f"{prefix}{number}"
            found = values if isinstance(values, LeftOut) else example_of(values, context, id)
        except TreewiseError as error:
            _refuse_or_skip(error, place, row.line, context)
            broken += 1
            continue
        if isinstance(found, LeftOut):
            where = f"line {row.line}" if row.line else f"row {row.record}"
            context.count(f"left out, {found.rows}", f"{prefix}{where}")
            left_out[found] = None
            continue
        for label in (instance.label for instance in found.instances if instance.label):
            classes.add(label)
            if not context.options.exact_labels:
                spellings.check(label, place, row.line)
        kept += 1
        yield found
    with located(path):
        _check_what_is_left(kept, broken, [*left_out], classes, context)


def _check_what_is_left(
    kept: int, broken: int, left_out: list[LeftOut], classes: set[str], context: Context
) -> None:
    advised = [one for one in left_out if one.remedy]
    has_one_class = len(classes) == 1 and not columns.span_names(context.task)
    if (left_out and not kept) or (advised and has_one_class):
        cause, left = (advised or left_out)[0], f"only {min(classes)!r}" if classes else "nothing"
        raise TreewiseError(
            f"without the {cause.rows}, {left} is left",
            cause.remedy or "Check the file and --task.",
        )
    if not kept and (broken or context.options.labelled):
        cause_of_none = f"all {broken:,} rows are broken" if broken else "there are no rows of data"
        raise TreewiseError(cause_of_none, "Check the file.")


def _refuse_or_skip(error: TreewiseError, place: str, line: int | None, context: Context) -> None:
    if not context.options.skip_bad_rows:
        remedy = f"{error.remedy} To leave such rows out, pass --skip-bad-rows."
        raise TreewiseError(error.cause, remedy, file=place, line=line) from None
    context.note(f"skipped {TreewiseError(error.cause, file=place, line=line)}")

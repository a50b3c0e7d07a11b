"""A file, folder, pipe or DataFrame that the user gives, read as examples."""

import json
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.common.files import NO_ROOM
from treewise.corpus.decoding import encoding_notes
from treewise.corpus.formats import reader
from treewise.corpus.formats.lines import located
from treewise.corpus.formats.markup import states_encoding
from treewise.corpus.formats.request import Count, Request
from treewise.corpus.formats.tabular import Layout, describe
from treewise.corpus.formats.tabular.advice import keyword_advice
from treewise.corpus.formats.tabular.columns import key_of
from treewise.corpus.formats.tabular.plain import LABEL_FIRST
from treewise.corpus.formats.tabular.values import MAX_CHARACTERS, name_of
from treewise.corpus.recognising import MARKUP, TABLE, contents, files_of, recognise
from treewise.corpus.records import Example
from treewise.corpus.repair import REPAIRED, cleaned, is_damaged

_FRAME = "DataFrame"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Input:
    path: Path  # on disk, so that it can be read more than once
    shown: str  # as the user knows it
    format: str
    options: dict[str, Any]
    negative: str | None = None  # the class that means no relation, if the user named it

    def examples(
        self, task: str, labelled: bool = True, note: Callable[[str], None] = log.warning
    ) -> Iterator[Example]:
        def own_note(message: str) -> None:
            note(message.replace(str(self.path), self.shown))

        root = self.path if self.path.is_dir() else self.path.parent
        files = files_of(self.path, self.format)
        if "encoding" not in self.options:
            is_xml = self.format in MARKUP
            unstated = (f for f in contents(self.path) if not (is_xml and states_encoding(f)))
            for guess in encoding_notes(unstated):
                note(guess)
        request = Request(root, files, "", task, self.options, own_note, labelled)
        with located(self.path):
            for example in reader(self.format)(request):
                # Tables are checked and repaired as they are read, by line.
                yield example if self.format == TABLE else _checked(example, request.count)

    def with_options(self, **options: Any) -> "Input":
        return replace(self, options=self.options | options)

    def with_class_numbers(self) -> "Input":
        """A Parquet file's classes as it stores them, and not by their names."""
        if self.format != TABLE:
            return self
        return replace(self, options={"class_names": False} | self.options)

    def layout(self, task: str) -> Layout | None:
        """None unless it is a table that can be read for the task."""
        with suppress(TreewiseError):
            if self.format == TABLE:
                return describe(self.path, task, self.options)
        return None

    def to_predict(self, task: str, labels: Collection[str]) -> Iterator[Example]:
        """With or without labels. `labels` are the model's."""
        return self._with_labelled_layout(task, labels).examples(task, labelled=False)

    def _with_labelled_layout(self, task: str, labels: Collection[str]) -> "Input":
        """A table without a header shows its columns only by its labels, as `check` finds them."""
        layout = self.layout(task)
        if not layout or (layout.header is not False and layout.kind != LABEL_FIRST):
            return self
        try:
            first = next(self.with_options(exact_labels=True).examples(task, note=lambda _: None))
        except TreewiseError:
            return self
        # Lines of prose have commas too, and may end alike.
        may_be_prose = layout.separator != "\t" and self.path.suffix.lower() in ("", ".txt")
        may_be_prose |= layout.kind == LABEL_FIRST
        if may_be_prose and not any(instance.label in labels for instance in first.instances):
            return self
        if layout.kind == LABEL_FIRST:
            return self.with_options(label_first=True)
        found = {"header": False, "separator": layout.separator, "quoting": layout.quoting}
        found |= {f"{field}_column": number for field, number in layout.used.items()}
        return self.with_options(**found)

    def labelled(self, task: str, note: Callable[[str], None] = log.warning) -> list[Example]:
        examples = list(self.examples(task, note=note))
        if not any(example.instances for example in examples):
            raise TreewiseError(
                f"read as {self.format}, it has nothing labelled for the task {task}",
                "Check --task and --format.",
                file=self.path,
            )
        return examples


def _checked(example: Example, count: Count) -> Example:
    if (length := max(len(text.raw) for text in example.texts)) > MAX_CHARACTERS:
        raise TreewiseError(
            f"example {example.id} has {length:,} characters, and the limit is {MAX_CHARACTERS:,}",
            "Split or shorten it.",
        )
    if not is_damaged(example):
        return example
    count(REPAIRED, example.id)
    return cleaned(example)


def title_of(given: Any) -> str:
    if not isinstance(given, str | os.PathLike):
        return _FRAME
    return "standard input" if Path(given) == Path("-") else Path(given).resolve().name


@contextmanager
def opened(given: Any, reading: Mapping[str, Any]) -> Iterator[Input]:
    """`reading` has the reader's options, and perhaps `format` and `negative`."""
    options = {key: value for key, value in reading.items() if value is not None}
    with on_disk(given) as (path, shown):
        format = options.pop("format", None) or recognise(path, options.get("encoding"))
        negative = name_of(options.pop("negative"), "label") if "negative" in options else None
        yield Input(path, shown, format, options, negative)


@contextmanager
def on_disk(given: Any) -> Iterator[tuple[Path, str]]:
    """The path and its name. What is no file is copied first, and errors do not name the copy."""
    path = Path(given).expanduser() if isinstance(given, str | os.PathLike) else None
    if path and (path.is_file() or path.is_dir()):
        yield path, str(given)
        return
    if path and path != Path("-") and not path.exists():
        raise TreewiseError("there is no such file or folder", "Check the path.", file=given)
    shown = str(given) if path and path.exists() else title_of(given)
    with tempfile.TemporaryDirectory(prefix="treewise-") as folder:
        copy = Path(folder, path.name if path else "rows.jsonl")
        _copy(path or given, copy)
        try:
            with nullcontext() if path else keyword_advice():
                yield copy, shown
        except TreewiseError as error:
            place = error.file and os.fspath(error.file).replace(str(copy), shown)
            if place and not path and error.line:
                raise error.at(f"{place}, row {error.line}") from None
            raise (error.at(place, error.line) if place else error) from None


def _copy(given: Any, copy: Path) -> None:
    try:
        with copy.open("wb") as target:
            if not isinstance(given, Path):
                target.writelines(_json_lines(given))
                return
            with given.open("rb") if given.exists() else nullcontext(sys.stdin.buffer) as source:
                shutil.copyfileobj(source, target)
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise TreewiseError(
            f"the temporary folder {tempfile.gettempdir()} has no room for a copy of the input",
            "Free some space there, or name another folder in TMPDIR.",
        ) from None


def _json_lines(frame: Any) -> Iterator[bytes]:
    """Unless a column has ids, the index is the id, so that results join back to the frame."""
    if not hasattr(frame, "columns") or len(set(frame.columns)) < len(frame.columns):
        remedy = "Give a path, or a pandas DataFrame whose columns have distinct names."
        raise TreewiseError(f"this {type(frame).__name__} cannot be read", remedy)
    if "id" not in map(key_of, frame.columns):
        frame = frame.assign(id=[str(index) for index in frame.index])
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
        record = dict(zip(map(str, frame.columns), row, strict=True))
        yield f"{json.dumps(record, default=str)}\n".encode()

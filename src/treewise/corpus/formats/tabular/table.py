"""What every kind of file is opened with, and what it is opened as."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import field_validator

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.offsets import CountingName
from treewise.corpus.formats.request import Count, Options

SAMPLE_ROWS = 200  # how many rows show a file's layout
# In a task's place, for the files that `score` reads for their ids and labels alone.
GOLD, PREDICTIONS = "gold", "predictions"


class TableOptions(Options):
    """Each is also a flag of the command line. None leaves it to be found from the file."""

    text_column: str | None = None  # a name, or a number from 1
    text_b_column: str | None = None
    label_column: str | None = None
    id_column: str | None = None
    e1_column: str | None = None  # the span's own words
    e2_column: str | None = None
    group_column: str | None = None  # such as the author; read only if named, and only with labels
    slice_column: str | None = None  # read as each row's `part`; the rows are then not joined
    separator: str | None = None
    header: bool | None = None
    quoting: bool | None = None  # False: quotation marks are ordinary characters
    sheet: str | None = None
    skip_bad_rows: bool = False
    exact_labels: bool = False  # True: each label is a class as it is written, however it looks
    class_names: bool = True  # False: a Parquet file's classes keep their numbers
    offsets: CountingName | None = None
    label_first: bool | None = None  # whether each line is a label, a space and the text
    labelled: bool = True

    @field_validator("separator")
    @classmethod
    def _is_one_character(cls, separator: str | None) -> str | None:
        if separator in ("tab", r"\t"):
            return "\t"
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise ValueError("give one character, such as ';', or 'tab'")
        return separator


@dataclass(frozen=True)
class Context:
    task: str
    options: TableOptions
    note: Callable[[str], None] = lambda message: None
    count: Count = lambda event, place: None  # for one note on all the rows of a kind


@dataclass(frozen=True)
class Layout:
    """What was understood of a file. None where a property does not apply to its kind."""

    kind: str  # such as "CSV" or "folder per class"
    encoding: str | None = None
    separator: str | None = None
    quoting: bool | None = None
    sheet: str | None = None
    header: bool | None = None
    columns: tuple[str, ...] = ()  # all of them; numbers from 1 where there is no header
    used: dict[str, str] = field(default_factory=dict)  # field, such as "text" -> its column
    tool: str | None = None  # the program or corpus whose form of JSON it has


@dataclass(frozen=True)
class LeftOut:
    """Stands for a row, or for its label, that the file itself says is not to be learnt from."""

    rows: str  # which, as a note names them
    remedy: str = ""  # should too little be left


@dataclass(frozen=True)
class Row:
    values: Mapping[str, object] | TreewiseError | LeftOut  # by field, or why there are none
    line: int | None = None
    record: int | None = None  # its place, where a file has no lines
    file: Path | None = None  # its place, where each row is a file

    def sound(self) -> Mapping[str, object] | LeftOut:
        if isinstance(self.values, TreewiseError):
            raise self.values
        return self.values


@dataclass(frozen=True)
class TableFile:
    layout: Layout
    rows: Iterator[Row]

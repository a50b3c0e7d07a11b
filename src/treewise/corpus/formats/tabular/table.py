"""What every kind of file is opened with, and what it is opened as."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import field_validator

from treewise.corpus.formats.request import Options
from treewise.errors import TreewiseError

SAMPLE_ROWS = 200  # how many rows show a file's layout


class TableOptions(Options):
    """Each is also a flag of the command line. None leaves it to be found from the file."""

    text_column: str | None = None  # a name, or a number from 1
    text_b_column: str | None = None
    label_column: str | None = None
    id_column: str | None = None
    group_column: str | None = None  # such as the author; read only if named, and only with labels
    separator: str | None = None
    header: bool | None = None
    quoting: bool | None = None  # False: quotation marks are ordinary characters
    sheet: str | None = None
    skip_bad_rows: bool = False
    exact_labels: bool = False  # True: `Good` and `good` are meant to be two labels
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
class Job:
    task: str
    options: TableOptions
    note: Callable[[str], None]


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


@dataclass(frozen=True)
class Row:
    values: Mapping[str, object] | TreewiseError  # by field, or why the row cannot be read
    line: int | None = None
    record: int | None = None  # its place, where a file has no lines
    file: Path | None = None  # its place, where each row is a file


@dataclass(frozen=True)
class Table:
    layout: Layout
    rows: Iterator[Row]

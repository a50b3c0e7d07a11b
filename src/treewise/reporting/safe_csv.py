"""CSV that a spreadsheet opens without running any cell as a formula."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from treewise.common.files import write_text

_FORMULA_STARTS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def _is_risky(text: str) -> bool:
    """Apostrophes are looked past, so that taking one off always gives the text back."""
    bare = text.lstrip("'")
    is_formula = bare.lstrip().startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(bare)
    return is_formula or bare.startswith(("\t", "\r", "\n"))


def unprotected(cell: str) -> str:
    """The text of which this cell was written."""
    return cell.removeprefix("'") if _is_risky(cell) else cell


def _cell(value: object) -> object:
    if isinstance(value, str) and _is_risky(value):
        return f"'{value}"
    missing = value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value))
    return "" if missing else value


def csv_line(row: Sequence[object]) -> str:
    """Text that could be a formula gets a leading apostrophe. Numbers stay as they are."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, row))  # its CRLF makes it quote a bare CR too
    return line.getvalue().removesuffix("\r\n") + "\n"


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(map(csv_line, (header, *rows)))


def write_csv(path: Path, frame: pd.DataFrame) -> None:
    write_text(path, csv_text(list(frame.columns), frame.itertuples(index=False)))

"""Excel workbooks."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import columns, grid
from treewise.corpus.formats.tabular.table import SAMPLE_ROWS, Context, Layout, TableFile
from treewise.corpus.formats.tabular.values import folded

# SyntaxError is the base of every XML parser's error.
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, SyntaxError, OSError)


@contextmanager
def excel_table(path: Path, context: Context) -> Iterator[TableFile]:
    with path.open("rb") as stream:
        book = _workbook(stream, computed=False)
        name = _sheet_name(stream, book, context)
        yield grid.table_of(_records(stream, book[name]), Layout("Excel", sheet=name), context)


def _damaged() -> TreewiseError:
    return TreewiseError(
        "this is no Excel workbook, or a damaged one",
        "Save it again as .xlsx or .csv, or unpack it if it is an archive.",
    )


def _workbook(stream: BinaryIO, computed: bool) -> Any:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            return openpyxl.load_workbook(stream, read_only=True, data_only=computed)
    except _DAMAGE:
        raise _damaged() from None


def _sheet_name(stream: BinaryIO, book: Any, context: Context) -> str:
    names: list[str] = [sheet.title for sheet in book.worksheets]
    if (wanted := context.options.sheet) is not None:
        choices = {str(number): name for number, name in enumerate(names, 1)}
        choices |= {folded(name): name for name in names}
        if folded(wanted) in choices:
            return choices[folded(wanted)]
        cause = f"there is no sheet {wanted!r}"
    else:
        samples = {
            name: list(islice(grid.filled(_records(stream, book[name])), SAMPLE_ROWS))
            for name in names
        }
        headed = [name for name in names if grid.find_header(samples[name], context) is not None]
        names = headed or [name for name in names if samples[name]] or names[:1]
        if len(names) == 1:
            return names[0]
        cause = "several sheets could hold the data"
    raise TreewiseError(cause, f"Choose one with --sheet: {', '.join(map(repr, names))}.")


def _cell_rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the table
    try:
        yield from enumerate(sheet.iter_rows(), 1)
    except _DAMAGE:
        raise _damaged() from None


def _records(stream: BinaryIO, sheet: Any) -> Iterator[grid.Record]:
    # openpyxl gives either formulas or their results, and a missing result looks like no cell.
    results = None
    for line, cells in _cell_rows(sheet):
        columns.check_width(sum(cell.value is not None for cell in cells))
        computed = cells
        if any(cell.data_type == "f" for cell in cells):
            results = results or _cell_rows(_workbook(stream, computed=True)[sheet.title])
            computed = next(row for number, row in results if number == line)
        yield line, list(map(_value, cells, computed))


def _value(cell: Any, computed: Any) -> object:
    if computed.data_type == "e":
        return TreewiseError(f"cell {cell.coordinate} shows {computed.value}", "Correct it.")
    if cell.data_type == "f" and computed.value is None and computed.data_type == "n":
        return TreewiseError(
            f"cell {cell.coordinate} is a formula without a stored result",
            "Open and save the workbook, or store the cell as text if it only begins with '='.",
        )
    if isinstance(computed.value, str):
        return computed.value.replace("_x000D_", "\r")  # Excel's escape, which openpyxl leaves
    return computed.value

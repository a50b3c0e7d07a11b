"""Workbooks of Excel and LibreOffice. A formula gives its stored result, and an error no value."""

from typing import IO

import pandas as pd
from python_calamine import CalamineError

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import grid
from treewise.corpus.formats.tabular.table import Context, Layout, TableFile
from treewise.corpus.formats.tabular.values import folded


def excel_table(stream: IO[bytes], context: Context) -> TableFile:
    try:
        frames = pd.read_excel(
            stream, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except CalamineError:
        raise TreewiseError(
            "this is no workbook, or a damaged or password-protected one",
            "Save it again as .xlsx or .csv, or unpack it if it is an archive.",
        ) from None
    sheets: dict[str, list[grid.Record]] = {
        name: list(grid.filled(enumerate(frame.to_numpy().tolist(), 1)))
        for name, frame in frames.items()
    }
    name = _sheet_name(sheets, context)
    return grid.table_of(sheets[name], Layout("Excel", sheet=name), context)


def _sheet_name(sheets: dict[str, list[grid.Record]], context: Context) -> str:
    names = list(sheets)
    if (wanted := context.options.sheet) is not None:
        choices = {str(number): name for number, name in enumerate(names, 1)}
        choices |= {folded(name): name for name in names}
        if folded(wanted) in choices:
            return choices[folded(wanted)]
        cause = f"there is no sheet {wanted!r}"
    else:
        headed = [name for name in names if grid.find_header(sheets[name], context) is not None]
        names = headed or [name for name in names if sheets[name]] or names[:1]
        if len(names) == 1:
            return names[0]
        cause = "several sheets could hold the data"
    raise TreewiseError(cause, f"Choose one with --sheet: {', '.join(map(repr, names))}.")

"""CSV, TSV and their kin."""

import re
import tempfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TextIO

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.lines import filled_lines
from treewise.corpus.formats.tabular import grid
from treewise.corpus.formats.tabular.csv_records import records
from treewise.corpus.formats.tabular.table import SAMPLE_ROWS, Context, Layout, TableFile

_ONE_COLUMN = "\x1f"  # a separator that no text has
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def separated_table(stream: TextIO, context: Context) -> TableFile:
    options = context.options
    separator = options.separator or _of_the_header(stream, context) or _sniffed(stream)
    sample = _sample(stream, separator, options.quoting is not False)
    first_line, first = sample[grid.find_header(sample, context) or 0]
    quoting = options.quoting
    if quoting is None:
        quoting = separator != "\t" or _tabs_are_quoted(stream, first_line)
    spaced = isinstance(first, list) and {cell[:1] for cell in first[1:]} - {""} == {" "}
    kind = "TSV" if separator == "\t" else "CSV"
    layout = Layout(kind, stream.encoding, None if separator == _ONE_COLUMN else separator, quoting)
    return grid.table_of(records(stream, separator, quoting, spaced), layout, context)


def looks_separated(stream: TextIO, suffix: str, context: Context) -> bool:
    """Whether a file that may be plain text begins with a header, or has tabs on every line."""
    separator = _of_the_header(stream, context, within=1)
    if separator and (separator != _ONE_COLUMN or suffix != ".txt"):
        return True
    return _has_tabs(stream)


def _has_tabs(stream: TextIO) -> bool:
    lines = islice(filled_lines(stream), SAMPLE_ROWS)
    return {"\t" in text.rstrip() for _, text in lines} == {True}


def _sample(stream: TextIO, separator: str, quoting: bool) -> list[grid.Record]:
    sample = list(islice(grid.filled(records(stream, separator, quoting)), SAMPLE_ROWS))
    return sample or [(1, [])]


def _of_the_header(stream: TextIO, context: Context, within: int = SAMPLE_ROWS) -> str | None:
    """The separator that gives most names in a row which has the needed ones."""
    widths = {}
    for separator in (_ONE_COLUMN, *",;\t|"):
        sample = _sample(stream, separator, context.options.quoting is not False)[:within]
        header = grid.find_header(sample, context)
        if header is not None and isinstance(names := sample[header][1], list):
            widths[separator] = len(names)
    return max(widths, key=widths.__getitem__, default=None)


def _sniffed(stream: TextIO) -> str:
    if _has_tabs(stream):  # DuckDB would take the commas of labels such as Part-Whole(e1,e2)
        return "\t"
    import duckdb

    lines = [text for _, text in islice(filled_lines(stream), SAMPLE_ROWS)]
    query = "select Delimiter from sniff_csv(?, all_varchar = true, null_padding = true)"
    with tempfile.TemporaryDirectory(prefix="treewise-") as folder, duckdb.connect() as database:
        (sample := Path(folder, "sample.csv")).write_text("\n".join([*lines, ""]), "utf-8")
        try:
            [(separator,)] = database.execute(query, [str(sample)]).fetchall()
        except duckdb.Error:
            return _ONE_COLUMN  # the error about the columns names --separator
    return separator


def _tabs_are_quoted(stream: TextIO, first_line: int) -> bool:
    """TSV comes with and without CSV's quoting: take the reading that suits the whole file.

    A sniffer sees only a sample, and would join the rows between two bare quotation marks.
    """
    first_seen: dict[str, int] = {}
    for line, text in filled_lines(stream):
        for cell in text.split("\t"):
            if '"' in cell and line >= first_line:
                first_seen.setdefault(_evidence(cell, line == first_line), line)
    if not first_seen:
        return False
    bare, quoted = (_uneven(records(stream, "\t", way), first_line) for way in (False, True))
    if quoted != bare:
        return quoted < bare
    for evidence, quoting in (("bare", False), ("written", True), ("needless", False)):
        if evidence in first_seen:
            return quoting
    raise TreewiseError(
        "the quotation marks around a field could be quoting or part of the text",
        "Say which with --quoting or --no-quoting.",
        line=first_seen["unclear"],
    )


def _uneven(rows: Iterable[grid.Record], first_line: int) -> int:
    """How many rows are broken, or have another width than the first."""
    count = width = 0
    for line, cells in grid.filled(rows):
        if line >= first_line:
            width = width or grid.width_of(cells)
            count += isinstance(cells, TreewiseError) or not grid.has_width(cells, width)
    return count


def _evidence(cell: str, in_first_row: bool) -> str:
    """What a cell with a quotation mark says of the program that wrote it."""
    if not _QUOTED.fullmatch(cell.strip()):
        return "bare"
    if in_first_row or '""' in cell:
        return "written"
    return "unclear" if "," in cell else "needless"  # Excel quotes commas, even between tabs

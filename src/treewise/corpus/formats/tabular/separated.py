"""CSV, TSV and their kin."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TextIO

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.csv_records import Dialect, records
from treewise.corpus.formats.tabular import columns, grid
from treewise.corpus.formats.tabular.table import SAMPLE_ROWS, Context, Layout, TableFile

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\x1f"  # a separator that no text has
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def separated_table(stream: TextIO, suffix: str, context: Context) -> TableFile:
    dialect = _dialect(stream, suffix, context)
    kind = "TSV" if dialect.separator == "\t" else "CSV"
    separator = None if dialect.separator == _ONE_COLUMN else dialect.separator
    layout = Layout(kind, stream.encoding, separator, dialect.quoting)
    return grid.table_of(records(stream, dialect), layout, context)


def looks_separated(stream: TextIO, suffix: str, context: Context) -> bool:
    """Whether a file that may be plain text begins with a header, or has tabs on every line."""
    for separator in _SEPARATORS:
        sample = _sample(stream, Dialect(separator, separator != "\t"))
        widths = [grid.width_of(cells) for _, cells in sample]
        if grid.find_header(sample[:1], context) is not None and (
            widths[0] > 1 or suffix != ".txt"
        ):
            return True
        if separator == "\t" and min(widths, default=0) > 1:
            return True
    return False


def _sample(stream: TextIO, dialect: Dialect) -> list[grid.Record]:
    found = grid.filled(records(stream, dialect))
    first = list(islice(found, 2))
    if (
        len(widths := {len(cells) for _, cells in first if isinstance(cells, list)})
        == 1
        < len(first)
    ):
        columns.check_width(min(widths))  # one long text may have as many commas, but not two
    return [*first, *islice(found, SAMPLE_ROWS - 2)]


def _dialect(stream: TextIO, suffix: str, context: Context) -> Dialect:
    options = context.options
    # The order settles ties.
    separators = options.separator or (",;\t|" if suffix == ".csv" else _SEPARATORS)
    quotings = (True, False) if options.quoting is None else (options.quoting,)
    dialects = [Dialect(separator, quoting) for separator in separators for quoting in quotings]
    samples = {dialect: _sample(stream, dialect) for dialect in dialects}
    dialect = max(dialects, key=lambda dialect: _fit(samples[dialect], context))
    sample = samples[dialect]
    if not sample:
        return dialect
    header = grid.find_header(sample, context)
    first_line, first = sample[header or 0]
    width = grid.width_of(first) if header is not None else _usual_width(sample)[0]

    quoting = options.quoting
    if quoting is None:
        quoting = dialect.separator != "\t" or _tabs_are_quoted(stream, first_line, width)
    if not isinstance(first, TreewiseError) and header is not None and len(first) == 1:
        return Dialect(options.separator or _ONE_COLUMN, quoting)
    spaced = not isinstance(first, TreewiseError) and all(str(c)[:1] in " " for c in first[1:])
    return replace(dialect, quoting=quoting, spaced=spaced and width > 1)


def _usual_width(sample: list[grid.Record]) -> tuple[int, float]:
    """The commonest number of cells, and the share of the rows that have it."""
    [(width, count)] = Counter(grid.width_of(cells) for _, cells in sample).most_common(1)
    return width, count / len(sample)


def _fit(sample: list[grid.Record], context: Context) -> tuple[int, float]:
    """Higher for a header with more names, and failing that for rows of even width."""
    if not sample:
        return 0, 0
    if (header := grid.find_header(sample, context)) is not None:
        cells = sample[header][1]
        return 0 if isinstance(cells, TreewiseError) else len(cells), 0
    width, share = _usual_width(sample)
    return 0, share if width > 1 else 0


def _tabs_are_quoted(stream: TextIO, first_line: int, width: int) -> bool:
    """TSV comes with and without CSV's quoting: take the reading that suits the whole file."""

    def rows(quoting: bool) -> Iterator[grid.Record]:
        found = grid.filled(records(stream, Dialect("\t", quoting)))
        return (record for record in found if record[0] >= first_line)

    def is_broken(cells: grid.Cells | TreewiseError) -> bool:
        return isinstance(cells, TreewiseError) or not grid.width_of(cells) <= width <= len(cells)

    broken_if_bare = 0
    first_seen: dict[str, int] = {}
    for line, cells in rows(quoting=False):
        broken_if_bare += is_broken(cells)
        for cell in () if isinstance(cells, TreewiseError) else map(str, cells):
            if '"' in cell:
                first_seen.setdefault(_evidence(cell, line == first_line), line)
    if not first_seen:
        return False
    broken_if_quoted = sum(is_broken(cells) for _, cells in rows(quoting=True))
    if broken_if_quoted != broken_if_bare:
        return broken_if_quoted < broken_if_bare
    for evidence, quoting in (("bare", False), ("written", True), ("needless", False)):
        if evidence in first_seen:
            return quoting
    raise TreewiseError(
        "the quotation marks around a field could be quoting or part of the text",
        "Say which with --quoting or --no-quoting.",
        line=first_seen["unclear"],
    )


def _evidence(cell: str, in_first_row: bool) -> str:
    """What a cell with a quotation mark says of the program that wrote it."""
    if not _QUOTED.fullmatch(cell.strip()):
        return "bare"
    if in_first_row or '""' in cell:
        return "written"
    return "unclear" if "," in cell else "needless"  # Excel quotes commas, even between tabs

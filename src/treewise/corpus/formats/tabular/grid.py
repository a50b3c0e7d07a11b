"""Rows of cells, as CSV and Excel have them: where the header is, and what each row holds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular import columns
from treewise.corpus.formats.tabular.columns import Cells
from treewise.corpus.formats.tabular.table import SAMPLE_ROWS, Context, Layout, Row, TableFile
from treewise.corpus.formats.tabular.values import folded, is_blank

Record = tuple[int, Cells | TreewiseError]  # its first line, and its cells or what broke them

_HEADER_WITHIN = 30  # rows
_IF_HEADERLESS = "Without a header, add --no-header and give columns by number, from 1."


def filled(records: Iterable[Record]) -> Iterator[Record]:
    for line, cells in records:
        if isinstance(cells, TreewiseError) or not all(map(is_blank, cells)):
            yield line, cells


def width_of(cells: Cells | TreewiseError) -> int:
    """The number of cells up to the last that is filled."""
    if isinstance(cells, TreewiseError):
        return 0
    return max((i + 1 for i, cell in enumerate(cells) if not is_blank(cell)), default=0)


def has_width(cells: Cells, width: int) -> bool:
    """Any cells beyond it must be blank."""
    return width_of(cells) <= width <= len(cells)


def find_header(sample: Sequence[Record], context: Context) -> int | None:
    """The index of the first record that names the needed columns."""
    if context.options.header is False:
        return None
    needed = set(columns.needed_fields(context))
    for index, (line, cells) in enumerate(sample[:_HEADER_WITHIN]):
        if isinstance(cells, TreewiseError):
            continue
        named = columns.named_fields(cells, context)
        # A lone "text" may be a value, unless what precedes it looks like a title.
        above = max((width_of(earlier) for _, earlier in sample[:index]), default=0)
        below_title = above < width_of(cells) or (above == 1 and line > sample[index - 1][0] + 1)
        if named >= needed and (len(named) > 1 or below_title):
            return index
    return None


def table_of(records: Iterable[Record], layout: Layout, context: Context) -> TableFile:
    records = filled(records)
    sample = list(islice(records, SAMPLE_ROWS))
    if not sample:
        raise TreewiseError("the file is empty", "Check the path, or export it again.")
    header = find_header(sample, context)
    if header is None:
        header, names, fields = _without_known_names(sample, context)
    else:
        names = _cells(sample[header])
        names = names[: width_of(names)]
        columns.check_width(len(names))
        fields = _fields(names, context)
        rows = [cells for _, cells in sample[header + 1 :] if not isinstance(cells, TreewiseError)]
        columns.check_columns(fields, names, rows, context)
        _check_above(sample[:header], rows, fields.get("label"))
    if header:
        context.note(f"the header is on line {sample[header][0]}; what is above it was not read")
    body = chain(sample if header is None else sample[header + 1 :], records)
    shown = tuple("" if name is None else str(name).strip() for name in names)
    used = {field: shown[position] for field, position in fields.items()}
    layout = replace(layout, header=header is not None, columns=shown, used=used)
    return TableFile(layout, _rows(body, fields, layout, context))


def _fields(names: Cells, context: Context) -> dict[str, int]:
    return columns.numbered_columns(len(names), context) | columns.named_columns(names, context)


def _check_above(above: Sequence[Record], rows: Sequence[Cells], label: int | None) -> None:
    """What precedes the header is passed over as a title, so it must be no example."""
    if label is not None:
        labels = {str(row[label]) for row in rows if label < width_of(row)}
        for line, cells in above:
            if width_of(cells) > max(label, 1) and str(_cells((line, cells))[label]) in labels:
                cause = "this row is an example, but stands above the header"
                raise TreewiseError(cause, "Move the header to the top.", line=line)


def _cells(record: Record) -> Cells:
    line, cells = record
    if isinstance(cells, TreewiseError):
        raise TreewiseError(cells.cause, cells.remedy, line=line)
    return cells


def _without_known_names(
    sample: Sequence[Record], context: Context
) -> tuple[int | None, Cells, dict[str, int]]:
    """The header's index, the names and the fields, where columns go by number or content."""
    widths = Counter(width_of(cells) for _, cells in sample if width_of(cells))
    if not widths:
        _cells(sample[0])
    width = widths.most_common(1)[0][0]
    full = [index for index, (_, cells) in enumerate(sample) if width_of(cells) == width]
    rows = [_cells(sample[index])[:width] for index in full]
    numbers = [str(position + 1) for position in range(width)]
    needed = set(columns.needed_fields(context))

    if context.options.header is not True:
        fields = columns.columns_by_content(rows, context)
        # The first row is data, not names, if its label is also that of a later row.
        label = fields.get("label")
        recurs = label is not None and any(row[label] == rows[0][label] for row in rows[1:])
        numbered = all(str(cell).isdigit() for cell in rows[0])  # as pandas names columns
        is_data = recurs and not numbered and fields.keys() >= needed
        if context.options.header is False or is_data:
            columns.check_columns(fields, numbers, rows, context, "Give columns by number, from 1.")
            return None, numbers, fields

    # Blame the row that has most of the names, so that the message is about the missing one.
    known = [len(columns.named_fields(row, context)) for row in rows[:_HEADER_WITHIN]]
    best = known.index(max(known)) if len(needed) > 1 else 0
    names = rows[best]
    if not any(known) and context.options.header is None and _is_like_the_rest(rows):
        more = "The file seems to have no header, so give columns by number, from 1."
        chosen = columns.numbered_columns(width, context)
        columns.check_columns(chosen, numbers, rows, context, more)
    fields = _fields(names, context)
    hint = _IF_HEADERLESS if width > 1 else "If the file has several columns, check --separator."
    columns.check_columns(fields, names, rows[best + 1 :], context, "" if known[best] else hint)
    if context.options.header is None and not known[best]:
        raise TreewiseError(
            "this row could be a header or data",
            "Say which with --header or --no-header.",
            line=sample[full[best]][0],
        )
    return full[best], names, fields


def _is_like_the_rest(rows: Sequence[Cells]) -> bool:
    """Whether a word of the first row, such as a label, recurs in its column."""
    columns_of_cells = zip(*rows, strict=True)
    return any(first in rest and not str(first).isdigit() for first, *rest in columns_of_cells)


def _rows(
    records: Iterable[Record], fields: dict[str, int], layout: Layout, context: Context
) -> Iterator[Row]:
    width = len(layout.columns)
    # In separated text a row of another width has slipped; a sheet's cells keep their columns.
    is_text = layout.sheet is None
    for line, cells in records:
        if isinstance(cells, TreewiseError):
            yield Row(cells, line)
        elif is_text and not has_width(cells, width):
            cause = f"the row has {len(cells)} field(s) where the table has {width}"
            remedy = "Put quotes around a text with a separator or a line break, or check "
            yield Row(TreewiseError(cause, f"{remedy}--separator and --quoting."), line)
        else:
            values = {field: cells[i] for field, i in fields.items() if i < len(cells)}
            if layout.header and len(fields) > 1 and _repeats_header(values, layout):
                context.note(f"line {line} repeats the header and was left out")
            else:
                yield Row(values, line)


def _repeats_header(values: dict[str, object], layout: Layout) -> bool:
    return all(folded(values.get(field)) == folded(name) for field, name in layout.used.items())

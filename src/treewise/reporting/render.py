"""A table as Markdown, CSV, LaTeX or HTML. Whatever a cell holds stays text."""

import re
import textwrap
from collections.abc import Callable, Iterable
from itertools import groupby

from treewise.reporting.pages import to_html
from treewise.reporting.safe_csv import csv_text
from treewise.reporting.table import Number, Table

_MARKDOWN_SPECIALS = re.compile(
    r"[\\`*\[\]<>|&~$#]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore inside a word is harmless
)
_LIST_MARKER = re.compile(r"^(\d*)([-+.)])(?=[\s-]|$)")

_LATEX_SPECIALS = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # else arguments of a preceding \\
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "±": r"$\pm$",
    }
)
_LATEX_PREAMBLE = (
    r"% Needs \usepackage{array,booktabs,graphicx,longtable}; for Chinese text, also ctex."
)
_TERMINAL_WIDTH = 100
_ROWS_ON_A_PAGE = 36
_CHARACTERS_ON_A_LINE = 190  # at the smallest size that can be read


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).strip()


def wrapped(text: str) -> str:
    """Whole lines for a terminal. An address stays in one piece, so that it can be copied."""
    lines = textwrap.TextWrapper(
        _TERMINAL_WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    return lines.fill(text) + "\n"


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", _one_line(text))


def to_markdown(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    blocks = [f"## {markdown_text(table.title)}\n"]
    if table.rows:
        rule = ["--:" if table.is_numeric(column) else "---" for column in table.columns]
        head, *body = (line(map(markdown_text, row)) for row in [table.columns, *table.text_rows()])
        blocks.append("".join([head, line(rule), *body]))
    if table.notes:
        notes = (_LIST_MARKER.sub(r"\1\\\2", markdown_text(note)) for note in table.notes)
        blocks.append("".join(f"- {note}\n" for note in notes))
    return "\n".join(blocks)


def to_csv(table: Table) -> str:
    """Spreads and intervals get columns of their own; the notes go in the first row's last cell."""
    columns: dict[str, list[object]] = {}
    for column in table.columns:
        name, cells = _one_line(column), [row.get(column) for row in table.rows]
        columns[name] = [_tidy(c.value) if isinstance(c, Number) else c for c in cells]
        numbers = [cell if isinstance(cell, Number) else Number(0) for cell in cells]
        for suffix, values in {
            "SD": [number.spread for number in numbers],
            "low": [number.interval and number.interval[0] for number in numbers],
            "high": [number.interval and number.interval[1] for number in numbers],
        }.items():
            if any(value is not None for value in values):
                columns[f"{name} {suffix}"] = [value and _tidy(value) for value in values]
    notes = " ".join(map(_one_line, [f"{table.title}.", *table.notes]))
    columns["Notes"] = [notes, *[None] * (len(table.rows) - 1)]
    return csv_text(list(columns), zip(*columns.values(), strict=True))


def _tidy(value: float) -> float:
    return float(f"{value:.6g}")


def _latex_text(text: str) -> str:
    escaped = _one_line(text).translate(_LATEX_SPECIALS)
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # no ligatures: --config stays as typed


def to_latex(table: Table) -> str:
    """A float, shrunk to the line if need be; or, if long or wordy, a table that wraps."""
    caption = rf"\caption{{{_latex_text(table.title)}}}"
    notes = [rf"\par\noindent{{\footnotesize {_latex_text(note)}\par}}" for note in table.notes]
    rows = table.text_rows()
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    body = [*(_latex_row(map(_latex_text, row)) for row in rows), r"\bottomrule"]
    if len(rows) > _ROWS_ON_A_PAGE or sum(widths) > _CHARACTERS_ON_A_LINE:
        lines = [*_wrapping(table, caption, body), *notes]
    else:
        grid = _shrinking(table, body) if rows else []
        lines = [r"\begin{table}[htbp]", caption, *grid, *notes, r"\end{table}"]
    return "\n".join([_LATEX_PREAMBLE, *lines]) + "\n"


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _shrinking(table: Table, body: list[str]) -> list[str]:
    alignment = "".join("r" if table.is_numeric(column) else "l" for column in table.columns)
    groups, _, names = zip(*(column.rpartition("\n") for column in table.columns), strict=True)
    spans = (
        rf"\multicolumn{{{len(list(members))}}}{{c}}{{{_latex_text(group)}}}"
        for group, members in groupby(groups)
    )
    return [
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        *([_latex_row(spans)] if any(groups) else []),
        _latex_row(map(_latex_text, names)),
        r"\midrule",
        *body,
        r"\end{tabular}}\par\smallskip",
    ]


def _wrapping(table: Table, caption: str, body: list[str]) -> list[str]:
    shares = [  # room for the longest word, and some more for long cells
        max(len(word) for cell in cells for word in cell.split()) + max(map(len, cells)) / 6
        for cells in zip(table.columns, *table.text_rows(), strict=True)
    ]
    layout = "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr{share / sum(shares):.4f}\linewidth-4.1pt}}"
        for share in shares
    )
    head = [r"\toprule", _latex_row(map(_latex_text, table.columns)), r"\midrule"]
    return [
        r"\begingroup\tiny\setlength{\tabcolsep}{2pt}",
        rf"\begin{{longtable}}{{{layout}}}",
        rf"{caption} \\",
        *head,
        r"\endfirsthead",
        *head,
        r"\endhead",
        *body,
        r"\end{longtable}\endgroup",
    ]


RENDERERS: dict[str, Callable[[Table], str]] = {
    "md": to_markdown,
    "csv": to_csv,
    "tex": to_latex,
    "html": to_html,
}

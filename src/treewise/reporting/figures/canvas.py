"""The look that all figures share, and how one becomes files."""

import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from treewise.common.files import atomic_file
from treewise.reporting.figures import fonts
from treewise.reporting.safe_csv import write_csv

# The palette of Okabe and Ito, and two of Paul Tol's. No two series differ by colour alone.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#000000", "#707070"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, "#999933", "#882255")
MARKERS = "osD^vPX*<>ph"

WIDTH = 7.0  # inches: a page of two columns
ROW = 0.17  # the height of a labelled row
_LONGEST_LABEL = 40
_NOTE_SIZE, _TITLE_SIZE = 7, 9.5
# No dates, so that equal figures are equal files.
_METADATA: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "png": {}}
_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4.5,
    "savefig.dpi": 200,
    "text.parse_math": False,  # a $ in a user's text is a dollar
}


@dataclass(frozen=True)
class Plot:
    title: str
    figure: Figure
    numbers: pd.DataFrame
    notes: list[str]  # printed under it


@contextmanager
def house_style() -> Iterator[None]:
    settings = _SETTINGS | {"font.family": fonts.families()}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # the figure itself says so
        warnings.filterwarnings("ignore", "Matplotlib currently does not support .* natively")
        yield


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """`save` adds room for the title and the notes."""
    return Figure(figsize=(width, height), layout="constrained")


def label_text(text: str, longest: int = _LONGEST_LABEL) -> str:
    """A user's word or label on one line, without characters that SVG cannot hold."""
    text = re.sub(r"[\s\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]+", " ", text)
    return text if len(text) <= longest else f"{text[: longest - 13]}…{text[-12:]}"


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Row i is at y = i, counted from the top."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y")


def whisker(axes: Axes, row: float, value: float, low: float, high: float, **look: Any) -> None:
    axes.plot([low, high], [row, row], color=look["color"])
    axes.plot(value, row, linestyle="", **look)


def seeds_note(counts: dict[str, int]) -> str:
    """From each system's title to its number of seeds."""
    numbers = set(counts.values())
    listed = ", ".join(f"{title} {count}" for title, count in counts.items())
    note = f"Seeds: {max(numbers) if len(numbers) == 1 else listed}."
    return f"{note} With one seed, seed variance is not covered." if 1 in numbers else note


def save(plot: Plot, stem: Path) -> str:
    """Write the figure as PDF and PNG, and its numbers as CSV. Return what to say of its fonts."""
    figure = plot.figure
    texts = [plot.title, *plot.notes, *(text.get_text() for text in figure.findobj(Text))]
    written = "".join(label_text(text, len(text)) for text in texts)
    warning = fonts.missing_font_note(written)
    _frame(figure, plot.title, [*plot.notes, warning])
    # Publishers ask for TrueType in PDF, but most Chinese fonts can only be embedded as Type 3.
    embedding = 3 if fonts.missing_from(written, [fonts.BASE_FAMILY]) else 42
    with matplotlib.rc_context({"pdf.fonttype": embedding}):
        for suffix, metadata in _METADATA.items():
            with atomic_file(Path(f"{stem}.{suffix}")) as partial:
                figure.savefig(partial, format=suffix, metadata=metadata)
    write_csv(Path(f"{stem}.csv"), plot.numbers.round(6))
    return warning


def _frame(figure: Figure, title: str, notes: list[str]) -> None:
    """Grow the figure by a title and notes, and lay it out once for all formats."""
    width, height = figure.get_size_inches()

    def lines(text: str, size: float) -> list[str]:
        return textwrap.wrap(
            label_text(text, len(text)), int(width * 72 / (0.55 * size)), break_on_hyphens=False
        )

    heading, footer = lines(title, _TITLE_SIZE), lines(" ".join(notes), _NOTE_SIZE)
    above = 0.12 + len(heading) * 1.25 * _TITLE_SIZE / 72
    below = 0.1 + len(footer) * 1.25 * _NOTE_SIZE / 72
    total = above + height + below
    figure.set_size_inches(width, total)
    figure.text(0.06 / width, 1 - 0.06 / total, "\n".join(heading), size=_TITLE_SIZE, va="top")
    figure.text(
        *(0.06 / width, 0.05 / total, "\n".join(footer)), size=_NOTE_SIZE, va="bottom", color="#444"
    )
    figure.set_layout_engine("constrained", rect=(0, below / total, 1, height / total))
    engine = figure.get_layout_engine()
    assert engine is not None
    engine.execute(figure)
    figure.set_layout_engine(None)

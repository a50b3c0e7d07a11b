"""The dots, boxes and rows of dependency labels that the paper's figures share."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from treewise.reporting.figures.canvas import BLACK, BLUE, ORANGE, label_text, name_rows

BY_LOSS: dict[str, dict[str, Any]] = {
    "ce": {"color": ORANGE, "marker": "s"},
    "sch": {"color": BLUE, "marker": "o"},
}
CHANCE: dict[str, Any] = {"color": BLACK, "marker": "|", "markersize": 7}
SHIFTS = (-0.14, 0.14, 0.0)  # within a row, so that equal values do not hide one another
LABELS_SHOWN = 20
_QUANTILES = {"p5": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "p95": 0.95}


def dots(axes: Axes, values: pd.Series, label: str, look: dict[str, Any], shift: float) -> None:
    rows = np.arange(len(values)) + shift
    axes.plot(values, rows, linestyle="", label=label, clip_on=False, **look)


def quantiles(values: pd.Series) -> dict[str, float]:
    return {name: values.quantile(share) for name, share in _QUANTILES.items()}


def box(axes: Axes, row: float, of: pd.Series, colour: str, height: float = 0.6) -> None:
    """`of` has the `quantiles`."""
    axes.plot([of["p5"], of["p95"]], [row, row], color=BLACK, linewidth=0.7, zorder=1)
    extent = {"left": of["q1"], "width": of["q3"] - of["q1"], "height": height}
    axes.barh(row, **extent, color=colour, edgecolor=BLACK, linewidth=0.5, zorder=2)
    axes.vlines(of["median"], row - height / 2, row + height / 2, color=BLACK, zorder=3)
    axes.use_sticky_edges = False


def label_counts(words: pd.DataFrame) -> pd.DataFrame:
    """How often each dependency label occurs, the most frequent on the paths first."""
    counts = words.groupby("label")["on_path"].agg(on_paths="sum", in_all="size")
    return counts.sort_values(["on_paths", "in_all"], ascending=False, kind="stable")


def name_labels(axes: Axes, counts: pd.DataFrame) -> None:
    """Name the rows of a plot by dependency label, and put its legend beside it."""
    rows = zip(counts.index, counts["on_paths"], counts["in_all"], strict=True)
    name_rows(axes, [f"{label_text(name)} ({on:,} / {count:,})" for name, on, count in rows])
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), handletextpad=0, borderaxespad=0)


def labels_note(counts: pd.DataFrame) -> str:
    note = "A label is followed by its count on the shortest paths and in all."
    return f"{note} The CSV has all {len(counts)} labels." if len(counts) > LABELS_SHOWN else note

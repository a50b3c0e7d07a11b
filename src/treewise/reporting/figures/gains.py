"""Every comparison's gain and interval, with a panel for each test set."""

import math
from collections import defaultdict
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from treewise.analysis.comparisons import KINDS, Comparison, Study
from treewise.analysis.significance import ALPHA, MIN_SEEDS
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.figures.subject import NotDrawn
from treewise.reporting.labels import SCORE_TITLES, dataset_title
from treewise.reporting.tables.significance import comparisons_frame

_ROWS_IN_A_COLUMN = 90
_MOST_COLUMNS = 3
_ROW, _ABOVE, _BELOW, _LEGEND = 0.135, 0.22, 0.45, 0.45  # inches
_PLOT_WIDTH = 3.2
_LABEL_SIZE = 7
_LOOKS: dict[str, dict[str, Any]] = {
    kind: {"color": colour, "marker": marker}
    for kind, colour, marker in zip(KINDS, cycle(canvas.COLOURS), cycle(canvas.MARKERS))
}


def gains(study: Study) -> Plot:
    comparisons = study.comparisons
    tests: dict[tuple[str, str], dict[str, Comparison]] = defaultdict(dict)
    for found in comparisons:  # a pair that answers two questions is drawn once
        tests[found.dataset, found.split].setdefault(_name(found), found)
    if not tests:
        raise NotDrawn("there is nothing to compare")
    columns = _columns([list(panel.values()) for panel in tests.values()])
    margin = 0.2 + max(len(name) for panel in tests.values() for name in panel) * 0.054
    column_width = max(margin + _PLOT_WIDTH + 0.2, canvas.WIDTH)
    width = column_width * len(columns)
    kinds = {found.kind for panel in tests.values() for found in panel.values()}
    legend = _LEGEND * max(math.ceil(len(kinds) / 3) / 2, 1)
    height = legend + max(sum(map(_height, column)) for column in columns)
    figure = canvas.new_figure(height, width)
    # One invisible frame is laid out. Solving for hundreds of labels would take most of the job.
    frame = figure.add_subplot(frame_on=False, xticks=[], yticks=[])
    for number, column in enumerate(columns):
        left, top = (number * column_width + margin) / width, height - legend
        for panel in column:
            top -= _height(panel)
            tall, wide = _height(panel) - _ABOVE - _BELOW, column_width - margin - 0.2
            axes = frame.inset_axes((left, (top + _BELOW) / height, wide / width, tall / height))
            axes.set_in_layout(False)
            _draw_panel(axes, panel, dataset_title(study.selection, *_test_set(panel[0])))
    keys = [Line2D([], [], label=KINDS[kind], **_LOOKS[kind]) for kind in KINDS if kind in kinds]
    place: dict[str, Any] = {"loc": "upper center", "ncols": 3, "borderaxespad": 0}
    frame.legend(handles=keys, fontsize=_LABEL_SIZE, **place).set_in_layout(False)
    notes = [f"Intervals are at 95%. Filled: {MIN_SEEDS} seeds or more and corrected p < {ALPHA}."]
    notes.append("* Decides an answer, and is tested on its own. The rest are exploratory.")
    if not any(found.declared for found in comparisons):
        notes[-1] = "All are exploratory."
    if any(found.gain.seeds == 1 for found in comparisons):
        notes.append("† One seed, so seed variance is not covered.")
    return Plot(figure, comparisons_frame(study.selection, comparisons), notes)


def _test_set(found: Comparison) -> tuple[str, str]:
    return found.dataset, found.split


def _name(found: Comparison) -> str:
    return " vs ".join(found.titles) + " *" * found.declared + " †" * (found.gain.seeds == 1)


def _height(panel: list[Comparison]) -> float:
    return _ABOVE + _ROW * (len(panel) + 0.2) + _BELOW


def _columns(panels: list[list[Comparison]]) -> list[list[list[Comparison]]]:
    """The panels in order, in columns of about equal height."""
    count = min(math.ceil(sum(map(len, panels)) / _ROWS_IN_A_COLUMN), _MOST_COLUMNS)
    share, done = sum(map(_height, panels)) / count, 0.0
    columns = defaultdict(list)
    for panel in panels:
        columns[int((done + _height(panel) / 2) / share)].append(panel)
        done += _height(panel)
    return list(columns.values())


def _draw_panel(axes: Axes, panel: list[Comparison], title: str) -> None:
    axes.axvline(0, color=canvas.GREY, linewidth=0.8)
    for row, found in enumerate(panel):
        gain, look = found.gain, _LOOKS[found.kind]
        clear = gain.seeds >= MIN_SEEDS and found.p_corrected < ALPHA
        fill = look["color"] if clear else "white"
        canvas.whisker(axes, row, gain.value, *gain.interval, markerfacecolor=fill, **look)
    canvas.name_rows(axes, [_name(found) for found in panel])
    axes.tick_params(labelsize=_LABEL_SIZE)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.set_title(canvas.label_text(title, 90), loc="right", pad=3, y=1)
    axes.set_xlabel(f"Gain in {SCORE_TITLES[panel[0].metric]} (points)", size=_LABEL_SIZE)

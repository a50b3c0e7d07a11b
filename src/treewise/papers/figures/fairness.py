"""On a control corpus: which measure tells the examples that need the tree from the rest?"""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from treewise.analysis.systems import NotAvailable
from treewise.papers import statistics
from treewise.papers.figures import marks
from treewise.papers.statistics import DROP, MARGIN
from treewise.papers.subject import Subject
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot

_PARTS = {"attachment": canvas.SKY, "lexical": "white"}
_AXES = {MARGIN: "Structure margin (nats)", DROP: "Random-tree drop (probability)"}


def fair_margin(subject: Subject) -> Plot:
    rows = []
    for measure, system, auc, values in statistics.separations(subject):
        row = {"measure": measure, "system": system.title, "seeds": auc.seeds, "auc": auc.value}
        row |= dict(zip(("low", "high"), auc.interval, strict=True))
        for part in _PARTS:
            rows.append(row | {"part": part} | marks.quantiles(values[part]))
    if not rows:
        raise NotAvailable("no model with trees was run with the SCH or the joint loss")
    numbers = pd.DataFrame(rows).sort_values("measure", kind="stable")

    groups = dict(list(numbers.groupby("measure")))
    heights = [0.17 * len(table) for table in groups.values()]
    figure = canvas.new_figure(0.25 + sum(heights) + 0.5 * len(groups))
    grid = figure.subplots(len(groups), 2, squeeze=False, sharey="row", height_ratios=heights)
    for (spread, area), (measure, table) in zip(grid, groups.items(), strict=True):
        _draw(spread, area, table)
        spread.set_xlabel(_AXES[measure])
        area.set_xlabel(f"AUC of the {measure}")
    keys = [Patch(fc=colour, ec=canvas.BLACK, lw=0.5, label=p) for p, colour in _PARTS.items()]
    grid[0, 0].legend(handles=keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    notes = [
        "Only attachment examples need the tree, so a fair measure of that need is higher on them. "
        "Left: quartiles, with whiskers at 5% and 95%. Right: the chance that an attachment "
        "example measures higher than a lexical one (AUC), with its 95% interval. The random-tree "
        "drop is the probability that the gold label loses under a random tree.",
        canvas.seeds_note(dict(zip(numbers["system"], numbers["seeds"], strict=True))),
    ]
    return Plot("Is the margin a fair measure?", figure, numbers, notes)


def _draw(spread: Axes, area: Axes, table: pd.DataFrame) -> None:
    names = []
    for row, (title, of_system) in enumerate(table.groupby("system", sort=False)):
        for shift, (_, of) in zip((-0.19, 0.19), of_system.iterrows(), strict=True):
            marks.box(spread, row + shift, of, _PARTS[of["part"]], height=0.32)
        found = of_system.iloc[0]
        look: dict[str, Any] = {"color": canvas.BLUE, "marker": "o", "clip_on": False}
        canvas.whisker(area, row, found["auc"], found["low"], found["high"], **look)
        text = f"{found['auc']:.2f} ({found['low']:.2f}, {found['high']:.2f})"
        area.text(1.05, row, text, transform=area.get_yaxis_transform(), va="center", size=7)
        names.append(title)
    for axes in (spread, area):
        canvas.name_rows(axes, names)
    spread.grid(False)
    area.axvline(0.5, color=canvas.GREY, linewidth=0.8, linestyle="--")
    area.set_xlim(0, 1)

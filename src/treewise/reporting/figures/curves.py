"""Learning curves."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from treewise.analysis.systems import System
from treewise.components import Loss
from treewise.components.registry import named
from treewise.corpus import metrics
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.figures.subject import NotDrawn, Subject
from treewise.reporting.labels import SCORE_TITLES

_LINES = ("-", "--", ":", "-.")
_SYSTEMS_IN_A_ROW = 10  # more cannot be told apart
_ROW_HEIGHT = 2.4


def curves(subject: Subject) -> Plot:
    systems = [system for system in subject.systems if system.record.curve]
    if not systems:
        raise NotDrawn("no model is trained in epochs")
    rows = _rows(systems)
    figure = canvas.new_figure(_ROW_HEIGHT * len(rows))
    for row, (dev, loss) in zip(rows, figure.subplots(len(rows), 2, squeeze=False), strict=True):
        _draw(row, dev, loss)
    numbers = pd.concat(
        pd.DataFrame(record.curve).astype({"epoch": int}).assign(system=system.title, seed=seed)
        for system in systems
        for seed, record in system.records.items()
    )[["system", "seed", "epoch", "train_loss", "dev_score", "lr"]]
    return Plot(figure, numbers, ["One line for each seed; the marker is at its best epoch."])


def _rows(systems: Sequence[System]) -> list[list[System]]:
    """A variant shares its row with its controls and varied settings, if they fit in one."""
    families = defaultdict(list)
    for system in systems:
        families[system.variant.partition(",")[0]].append(system)
    rows: list[list[System]] = []
    for family in families.values():
        for start in range(0, len(family), _SYSTEMS_IN_A_ROW):
            part = family[start : start + _SYSTEMS_IN_A_ROW]
            if roomy := [row for row in rows if len(row) + len(part) <= _SYSTEMS_IN_A_ROW]:
                roomy[0] += part
            else:
                rows.append(part)
    return rows


def _draw(systems: Sequence[System], dev: Axes, loss: Axes) -> None:
    models = dict.fromkeys((system.model, system.variant) for system in systems)
    looks = dict(
        zip(models, zip(cycle(canvas.COLOURS), cycle(canvas.MARKERS), strict=False), strict=False)
    )
    keys = []
    for system in systems:
        colour, marker = looks[system.model, system.variant]
        look: dict[str, Any] = {"color": colour, "marker": marker, "lw": 1}
        look["linestyle"] = _LINES[list(named(Loss)).index(system.loss) % len(_LINES)]
        look["markerfacecolor"] = colour if system.loss == "ce" else "white"
        keys.append(Line2D([], [], label=system.title, **look))
        for record in system.records.values():
            curve, best = pd.DataFrame(record.curve), [record.best_epochs[0] - 1]
            for axes, column in ((dev, "dev_score"), (loss, "train_loss")):
                axes.plot(curve["epoch"], curve[column], markevery=best, **look)
    dev.set_ylabel(f"Dev {SCORE_TITLES[metrics.headline(systems[0].metric)]} (%)")
    loss.set_ylabel("Training loss")
    loss.set_ylim(bottom=0)
    for axes in (dev, loss):
        axes.set_xlabel("Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.grid(axis="y")
    loss.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), handlelength=3, fontsize=7)

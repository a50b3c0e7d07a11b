"""Learning curves."""

from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from treewise import metrics
from treewise.components import Loss
from treewise.components.registry import named
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.figures.subject import NotDrawn, Subject
from treewise.reporting.labels import SCORE_TITLES

_LINES = ("-", "--", ":", "-.")


def curves(subject: Subject) -> Plot:
    systems = [system for system in subject.systems if system.record.curve]
    if not systems:
        raise NotDrawn("no model is trained in epochs")
    figure = canvas.new_figure(max(2.6, 0.18 * len(systems)))
    dev, loss = figure.subplots(1, 2)
    models = dict.fromkeys((system.model, system.variant) for system in systems)
    looks = dict(
        zip(models, zip(cycle(canvas.COLOURS), cycle(canvas.MARKERS), strict=False), strict=False)
    )
    tables, keys = [], []
    for system in systems:
        colour, marker = looks[system.model, system.variant]
        look: dict[str, Any] = {"color": colour, "marker": marker, "lw": 1}
        look["linestyle"] = _LINES[list(named(Loss)).index(system.loss) % len(_LINES)]
        look["markerfacecolor"] = colour if system.loss == "ce" else "white"
        keys.append(Line2D([], [], label=system.title, **look))
        for seed, record in system.records.items():
            curve = pd.DataFrame(record.curve).astype({"epoch": int})
            for axes, column in ((dev, "dev_score"), (loss, "train_loss")):
                best = [record.best_epochs[0] - 1]
                axes.plot(curve["epoch"], curve[column], markevery=best, **look)
            tables.append(curve.assign(system=system.title, seed=seed))
    dev.set_ylabel(f"Dev {SCORE_TITLES[metrics.headline(systems[0].metric)]} (%)")
    loss.set_ylabel("Training loss")
    loss.set_ylim(bottom=0)
    for axes in (dev, loss):
        axes.set_xlabel("Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.grid(axis="y")
    loss.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), handlelength=3, fontsize=7)
    numbers = pd.concat(tables)[["system", "seed", "epoch", "train_loss", "dev_score", "lr"]]
    return Plot(figure, numbers, ["One line for each seed; the marker is at its best epoch."])

"""Learning curves."""

from collections.abc import Sequence
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from treewise.analysis.systems import System
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.labels import score_title

_IN_A_ROW = len(canvas.COLOURS)  # more systems cannot be told apart
_NOTE = (
    "One line for each seed; the marker is at its best epoch. The losses are on different scales, "
    "so compare only like with like."
)


def curves(systems: Sequence[System]) -> Plot:
    rows = [systems[start : start + _IN_A_ROW] for start in range(0, len(systems), _IN_A_ROW)]
    figure = canvas.new_figure(2.4 * len(rows))
    for row, (dev, loss) in zip(rows, figure.subplots(len(rows), 2, squeeze=False), strict=True):
        _draw(row, dev, loss)
    numbers = pd.concat(
        pd.DataFrame(record.curve).astype({"epoch": int}).assign(system=system.title, seed=seed)
        for system in systems
        for seed, record in system.records.items()
    )[["system", "seed", "epoch", "train_loss", "dev_score", "lr"]]
    return Plot("Learning curves", figure, numbers, [_NOTE])


def _draw(systems: Sequence[System], dev: Axes, loss: Axes) -> None:
    keys = {}
    for system, colour, marker in zip(systems, canvas.COLOURS, cycle(canvas.MARKERS)):
        for record in system.records.values():
            curve, best = pd.DataFrame(record.curve), [record.best_epochs[0] - 1]
            for axes, column in ((dev, "dev_score"), (loss, "train_loss")):
                (keys[system.title],) = axes.plot(
                    curve["epoch"], curve[column], color=colour, marker=marker, markevery=best, lw=1
                )
    dev.set_ylabel(f"Dev {score_title(systems[0].metric)} (%)")
    loss.set_ylabel("Training loss")
    loss.set_ylim(bottom=0)
    for axes in (dev, loss):
        axes.set_xlabel("Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.grid(axis="y")
    loss.legend(keys.values(), keys, loc="upper left", bbox_to_anchor=(1, 1), fontsize=7)

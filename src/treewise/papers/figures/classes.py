"""Figs. 4 and 5: margins, gains and confusions by class."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.image import AxesImage

from treewise.analysis.systems import is_right
from treewise.papers import statistics
from treewise.papers.figures import marks
from treewise.papers.subject import PARSED_SCH, Subject
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot

_MOST_CLASSES = 50
_CELLS_NUMBERED = 10  # classes up to which a cell has room for its number
_RIVAL_LOOKS = {
    "bilstm": {"color": canvas.GREEN, "marker": "^"},
    "depgcn-ex": marks.BY_LOSS["ce"],
}


def _shown(labels: pd.Series) -> tuple[list[str], str]:
    """The classes that get a row, by name, and a note if that is not all."""
    frequent = labels.value_counts().sort_index().nlargest(_MOST_CLASSES).index
    note = f"The {_MOST_CLASSES} most frequent classes are drawn; the CSV has all."
    return sorted(frequent), note if labels.nunique() > _MOST_CLASSES else ""


def _class_f1(tables: list[pd.DataFrame]) -> pd.Series:
    """The mean over seeds."""
    return pd.concat(map(statistics.class_f1, tables), axis=1).mean(axis=1)


def margin_by_class(subject: Subject) -> Plot:
    sch, rivals = subject.system(PARSED_SCH), subject.rivals()
    tables = sch.decisions(subject.split)
    pooled = pd.concat(tables, ignore_index=True)
    right = pooled[is_right(pooled)]
    numbers = tables[0].groupby("gold").size().rename_axis("class").to_frame("examples")
    spreads = [marks.quantiles(right["margin"][right["gold"] == name]) for name in numbers.index]
    numbers = numbers.join(pd.DataFrame(spreads, numbers.index)).assign(f1=_class_f1(tables))
    gains = {rival: f"gain_over_{rival.model}" for rival in rivals}
    for rival, column in gains.items():
        numbers[column] = numbers["f1"] - _class_f1(rival.decisions(subject.split))
    names, cut = _shown(tables[0]["gold"])
    shown = numbers.loc[names].sort_values("median", ascending=False, kind="stable")

    figure = canvas.new_figure(0.95 + canvas.ROW * len(shown))
    left, gain = figure.subplots(1, 2, sharey=True)
    for row, (_, of_class) in enumerate(shown.iterrows()):
        if np.isnan(of_class["median"]):
            place = left.get_yaxis_transform()
            left.text(0.02, row, "never right", transform=place, va="center", size=7)
        else:
            marks.box(left, row, of_class, canvas.SKY)
    if len(right):
        left.axvline(right["margin"].mean(), color=canvas.GREY, linestyle="--", linewidth=0.8)
    gain.axvline(0, color=canvas.GREY, linewidth=0.8)
    for (rival, column), shift in zip(gains.items(), marks.SHIFTS, strict=False):
        marks.dots(gain, shown[column], f"over {rival.title}", _RIVAL_LOOKS[rival.model], shift)
    rows = [f"{canvas.label_text(name)} ({count:,})" for name, count in shown["examples"].items()]
    for axes in (left, gain):
        canvas.name_rows(axes, rows)
    left.set_xlabel("Margin of right predictions (nats)")
    gain.set_xlabel(f"F1 gain of {sch.title} (points)")
    gain.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, handletextpad=0, fontsize=7)
    notes = [
        f"Left: quartiles of the margins of {sch.title}, with whiskers at 5% and 95%; the dashed "
        "line is their mean. The number of examples follows a class's name.",
        canvas.seeds_note({system.title: len(system.folders) for system in (sch, *rivals)}),
        cut,
    ]
    title = "Margin and gain by class (as the SCH paper's Fig. 4)"
    return Plot(title, figure, numbers.reset_index(), notes)


def confusion(subject: Subject) -> Plot:
    systems = [*subject.rivals(), subject.system(PARSED_SCH)]
    pooled = {system.title: pd.concat(system.decisions(subject.split)) for system in systems}
    everything = pd.concat(pooled, names=["system"]).reset_index()
    numbers = everything.groupby(["system", "gold", "predicted"]).size().to_frame("count")
    numbers["percent"] = 100 * numbers["count"] / numbers.groupby(level=[0, 1])["count"].sum()
    names, cut = _shown(pd.concat([everything["gold"], everything["predicted"]]))
    rows = [f"{canvas.label_text(name)}  {number}" for number, name in enumerate(names, 1)]

    side = max(1.6, 0.115 * len(names))
    margins = 1.2 + 0.055 * max(map(len, rows))
    figure = canvas.new_figure(side + 0.65, max(canvas.WIDTH, len(systems) * side + margins))
    panels = figure.subplots(1, len(systems), sharey=True)
    for axes, title in zip(panels, pooled, strict=True):
        matrix = numbers["percent"][title].unstack().reindex(index=names, columns=names)
        image = _draw_matrix(axes, matrix.fillna(0).to_numpy())
        axes.set(title=title, xlabel="Predicted class")
    panels[0].set_yticks(range(len(names)), rows)
    panels[0].set_ylabel("Gold class")
    ticks = [0, 5, 20, 50, 100]
    figure.colorbar(image, ax=panels, label="% of the gold class", ticks=ticks, pad=0.02)
    notes = [
        "The colour scale is a square root, so that rare confusions show.",
        canvas.seeds_note({system.title: len(system.folders) for system in systems}),
        cut,
    ]
    title = "Confusion matrices (as the SCH paper's Fig. 5)"
    return Plot(title, figure, numbers.reset_index(), notes)


def _draw_matrix(axes: Axes, percents: np.ndarray) -> AxesImage:
    size = len(percents)
    scale = PowerNorm(0.5, 0, 100)
    image = axes.imshow(percents, cmap="Blues", norm=scale, interpolation="none", aspect="auto")
    few = size <= _CELLS_NUMBERED
    axes.set_xticks(range(size), [str(n) if few or n % 2 else "" for n in range(1, size + 1)])
    axes.tick_params(labelsize=7, length=2)
    axes.spines[:].set(visible=True, color=canvas.GREY)
    for (row, column), value in np.ndenumerate(percents if few else []):
        if value >= 0.5:
            colour = "white" if value > 40 else "black"
            axes.text(column, row, f"{value:.0f}", ha="center", va="center", size=7, color=colour)
    return image

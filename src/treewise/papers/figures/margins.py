"""Fig. 3: the margin's density among right and among wrong predictions."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.ndimage import gaussian_filter1d

from treewise.analysis.systems import NotAvailable, is_right
from treewise.corpus.metrics import Floats
from treewise.papers.subject import PARSED, PARSED_SCH, Subject
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot

_BINS = 500
_FEWEST = 5  # for a density
_LOOKS = {"right": (canvas.BLUE, "-"), "wrong": (canvas.VERMILION, "--")}


def densities(subject: Subject) -> Plot:
    sch, plain = subject.system(PARSED_SCH), subject.system(PARSED)
    pairs = list(zip(sch.decisions(subject.split), plain.decisions(subject.split), strict=False))
    sides = [pd.concat(tables, ignore_index=True) for tables in zip(*pairs, strict=True)]
    margins = sides[0]["margin"].dropna()
    if margins.empty:
        raise NotAvailable("no test example has a label that was trained")
    reach = 3 * _bandwidth(margins) + 0.1 * np.ptp(margins) + 0.01
    edges = np.linspace(margins.min() - reach, margins.max() + reach, _BINS + 1)
    figure = canvas.new_figure(2.6)
    panels, tables = figure.subplots(1, 2, sharex=True, sharey=True), []
    for axes, system, side in zip(panels, (sch, plain), sides, strict=True):
        right = is_right(side)[margins.index]
        table = _numbers({"right": margins[right], "wrong": margins[~right]}, edges)
        _draw(axes, table, system.title)
        tables.append(table.assign(system=system.title))
    low, high = margins.quantile([0.005, 0.995])
    panels[0].set(xlim=(low - reach / 3, high + reach / 3), ylabel="Density")
    panels[0].set_ylim(0, 1.3 * panels[0].get_ylim()[1])  # room for the legend
    numbers = pd.concat(tables)
    notes = [
        "The margin is the gold label's log-probability with the tree less that without, so it "
        "favours right predictions by its definition. Vertical lines are medians.",
        f"Both panels show the margins of {sch.title} (delta = {sch.delta:g}), on an axis that "
        "covers the central 99%. Margins part their own run's predictions better than any other's.",
        canvas.seeds_note({"": len(pairs)}),
    ]
    if numbers["density"].isna().any():
        notes.append(f"A density needs {_FEWEST} predictions.")
    title = "Margins of right and wrong predictions (as the SCH paper's Fig. 3)"
    return Plot(title, figure, numbers[["system", *numbers.columns[:-1]]], notes)


def _bandwidth(values: pd.Series) -> float:
    """Silverman's rule, whose quartiles keep a long tail from blurring the peak."""
    spread = min(values.std(ddof=0), (values.quantile(0.75) - values.quantile(0.25)) / 1.34)
    return float(0.9 * spread * len(values) ** -0.2)


def _density(values: pd.Series, edges: Floats) -> Floats:
    if len(values) < _FEWEST:
        return np.full(_BINS, np.nan)
    counts, _ = np.histogram(values, edges, density=True)
    return gaussian_filter1d(counts, max(_bandwidth(values) / (edges[1] - edges[0]), 1))


def _numbers(groups: dict[str, pd.Series], edges: Floats) -> pd.DataFrame:
    curves = {outcome: _density(values, edges) for outcome, values in groups.items()}
    overlap = np.minimum(*curves.values()).sum() * (edges[1] - edges[0])
    return pd.concat(
        pd.DataFrame(
            {
                "outcome": outcome,
                "predictions": len(values),
                "median": values.median(),
                "overlap": overlap,
                "margin": (edges[:-1] + edges[1:]) / 2,
                "density": curves[outcome],
            }
        )
        for outcome, values in groups.items()
    )


def _draw(axes: Axes, table: pd.DataFrame, title: str) -> None:
    for outcome, curve in table.groupby("outcome"):
        (colour, line), first = _LOOKS[outcome], curve.iloc[0]
        label = f"{first['predictions']:,} {outcome}"
        if first["predictions"]:
            label += f", median {first['median']:z.2f}"
            axes.axvline(first["median"], ymax=0.78, color=colour, linestyle=line, linewidth=0.7)
        axes.plot(curve["margin"], curve["density"], color=colour, linestyle=line, label=label)
    if not np.isnan(overlap := table["overlap"].iloc[0]):
        shared = table.groupby("margin")["density"].min()
        axes.fill_between(shared.index, shared, color="#DDDDDD", label=f"overlap {overlap:.2f}")
    axes.set(title=f"Predictions of {title}", xlabel="Structure margin (nats)")
    axes.legend(loc="upper left", fontsize=7, borderaxespad=0.2, labelspacing=0.2)

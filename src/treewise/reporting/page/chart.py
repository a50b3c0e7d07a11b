"""The page's one kind of chart: estimates with their intervals, as SVG."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.ticker import MaxNLocator

from treewise.analysis.rule import Gain
from treewise.analysis.significance import Estimate
from treewise.reporting.figures import canvas
from treewise.reporting.wording import shown

_WIDTH, _ROW, _AXIS = 5.0, 0.4, 0.5  # inches
_LONGEST_NAME = 30
# The browser sets the text, so it can be searched and needs no font of ours.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "treewise", "font.size": 9.5}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


@dataclass(frozen=True)
class Mark:
    name: str
    note: str
    estimate: Gain
    figure: str  # the value and its interval, in words
    colour: str = canvas.GREY

    @classmethod
    def of_score(cls, name: str, note: str, score: Estimate, is_main: bool = False) -> "Mark":
        figure = "{:.1f} ({:.1f} to {:.1f})".format(score.value, *score.interval)
        return cls(name, note, score, figure, canvas.BLUE if is_main else canvas.GREY)

    @classmethod
    def of_gain(cls, name: str, note: str, gain: Gain, margin: float = 0) -> "Mark":
        low, high = gain.interval
        colour = canvas.BLUE if low > 0 else canvas.VERMILION if high < 0 else canvas.GREY
        return cls(name, note, gain, shown(gain, margin), colour)


def chart(
    marks: Sequence[Mark], unit: str, solid: float | None = None, dashed: float | None = None
) -> str:
    """`solid` and `dashed` are the places of two upright lines, such as zero and the margin."""
    with canvas.house_style(), matplotlib.style.context(_STYLE):
        height = _ROW * len(marks) + _AXIS
        figure = canvas.new_figure(height, _WIDTH)
        axes = figure.add_subplot(yticks=[], ylim=(len(marks) - 0.5, -0.5))
        beside: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "va": "center"}
        for row, mark in enumerate(marks):
            found = mark.estimate
            canvas.whisker(axes, row, found.value, *found.interval, color=mark.colour, marker="o")
            value, _, interval = mark.figure.partition(" ")
            name = canvas.label_text(mark.name, _LONGEST_NAME)
            for x, side, top, bottom in [
                (-0.04, "right", name, canvas.label_text(mark.note)),
                (1.04, "left", value, interval),
            ]:
                axes.text(x, row - 0.2 if bottom else row, top, ha=side, **beside)
                axes.text(x, row + 0.2, bottom, ha=side, size=8, color=canvas.GREY, **beside)
        for place, style in ((solid, "-"), (dashed, "--")):
            if place is not None:
                axes.axvline(place, color=canvas.BLACK, linestyle=style, linewidth=0.7)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.set_xlabel(unit, size=8.5, color=canvas.GREY)
        axes.grid(axis="x")
        axes.spines["left"].set_visible(False)
        svg = io.StringIO()
        figure.savefig(svg, format="svg", metadata=_NO_METADATA, transparent=True)
    return "<svg" + svg.getvalue().partition("<svg")[2]

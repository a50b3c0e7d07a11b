"""Fig. 1: a few parses with their saliency, under CE above the words and under SCH below."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from treewise.analysis.arcs import saliency_shares
from treewise.analysis.record import RunAnalysis
from treewise.analysis.systems import NotAvailable, is_right
from treewise.corpus.records import ROOT
from treewise.papers.subject import PARSED, PARSED_SCH, Subject
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot

_EXAMPLES = 3
_FITTING_ARCS, _MOST_ARCS = 13, 60
_NUMBERED_SHARE = 0.05
# In points.
_WORD_SIZE, _SMALL_SIZE = 8.5, 6.5
_GAP, _NARROWEST, _BASE, _LEVEL, _HEADING = 9, 26, 14, 12, 20
_ENTITY_COLOURS = {1: "#F7EFA0", 2: "#C9E6F8"}


def saliency(subject: Subject) -> Plot:
    systems = [subject.system(PARSED), subject.system(PARSED_SCH)]
    seeds, runs = zip(*(next(iter(subject.analyses(s).items())) for s in systems), strict=True)
    chosen = _chosen(*runs)
    panels = [
        [_words(run, row, system.title) for run, system in zip(runs, systems, strict=True)]
        for row in chosen
    ]
    reaches = [_BASE + _LEVEL * max(_levels(ce["head"].tolist())) + _HEADING for ce, _ in panels]
    width = max(canvas.WIDTH * 72 - 8, *(_widths(ce).sum() for ce, _ in panels))
    figure = canvas.new_figure((2 * sum(reaches) + 10 * len(panels) + 20) / 72, (width + 8) / 72)
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=reaches)[:, 0]
    for axes, sides, reach in zip(grid, panels, reaches, strict=True):
        axes.set(xlim=(0, width), ylim=(-reach, reach), xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color="#CCCCCC")
        _draw_example(axes, sides, width, reach)
    keys = [
        Line2D([], [], color=canvas.GREEN, lw=2.5, label="on the shortest path"),
        Line2D([], [], color=canvas.GREY, lw=1.5, linestyle=(0, (2, 1)), label="off it"),
        *(
            Line2D([], [], color=colour, lw=7, label=f"entity {number}")
            for number, colour in _ENTITY_COLOURS.items()
        ),
    ]
    grid[-1].legend(handles=keys, ncols=4, loc="upper center", bbox_to_anchor=(0.5, 0))
    only_sch = (is_right(runs[1].examples) & ~is_right(runs[0].examples)).sum()
    only_ce = (is_right(runs[0].examples) & ~is_right(runs[1].examples)).sum()
    notes = [
        "An arc's saliency is the derivative of the predicted label's probability by its weight; a "
        "minus says that it speaks against the prediction. "
        f"Numbers are shares of the absolute saliency, from {_NUMBERED_SHARE:.0%} up. The arc that "
        "enters a word has the label under that word. "
        f"Seed {' and '.join(map(str, dict.fromkeys(seeds)))}. Shown are the first short examples, "
        f"for preference those that SCH gets right and CE wrong; there are {only_sch:,} such "
        f"examples, and {only_ce:,} the other way round."
    ]
    numbers = pd.concat([side for sides in panels for side in sides])
    title = "Edge saliency (as the SCH paper's Fig. 1)"
    return Plot(title, figure, numbers, notes)


def _chosen(plain: RunAnalysis, sch: RunAnalysis) -> list[int]:
    """By length and outcome, never by the saliency itself."""
    examples = sch.examples
    ranks = pd.DataFrame(
        {
            "excess": (examples["arcs"] - _FITTING_ARCS).clip(lower=0),
            "same": ~(is_right(examples) & ~is_right(plain.examples)),
            "no_path": ~(examples["path_length"] > 1),
        }
    )
    drawable = examples["arcs"].between(1, _MOST_ARCS)
    if not drawable.any():
        raise NotAvailable(f"no example has between 1 and {_MOST_ARCS} arcs")
    return ranks[drawable].sort_values(list(ranks), kind="stable").index[:_EXAMPLES].tolist()


def _words(run: RunAnalysis, row: int, title: str) -> pd.DataFrame:
    example = run.examples.loc[row]
    words = run.words[run.words["example"] == example["example"]].drop(columns="model_head")
    return words.assign(
        saliency=words["saliency"].map("{:.6g}".format).astype(float),
        share=saliency_shares(words).fillna(0),
        system=title,
        gold=example["gold"],
        predicted=example["predicted"],
    )


def _widths(words: pd.DataFrame) -> np.ndarray:
    def width(text: str, size: float) -> float:
        font = FontProperties(size=size)
        return text_to_path.get_text_width_height_descent(canvas.label_text(text), font, False)[0]

    needed = [
        max(width(word, _WORD_SIZE), width(label, _SMALL_SIZE)) + _GAP
        for word, label in zip(words["word"], words["label"], strict=True)
    ]
    return np.maximum(needed, _NARROWEST)


def _levels(heads: list[int]) -> list[int]:
    """How high each word's arc is drawn: above all the shorter ones that it overlaps."""
    levels, tallest = [0] * len(heads), np.zeros(len(heads), dtype=int)
    for word in sorted(range(len(heads)), key=lambda word: abs(heads[word] - word)):
        if heads[word] != ROOT:
            between = slice(*sorted((word, heads[word])))
            levels[word] = tallest[between] = int(tallest[between].max()) + 1
    return levels


def _draw_example(axes: Axes, sides: list[pd.DataFrame], width: float, reach: float) -> None:
    widths = _widths(sides[0])
    widths *= min(width / widths.sum(), 1.6)
    centres = (width - widths.sum()) / 2 + widths.cumsum() - widths / 2
    for x, word in zip(centres, sides[0].itertuples(), strict=True):
        shade = {"color": _ENTITY_COLOURS.get(word.entity, "none"), "pad": 1.2, "lw": 0}
        axes.text(x, 1, canvas.label_text(word.word), ha="center", size=_WORD_SIZE, bbox=shade)
        label = canvas.label_text(word.label)
        axes.text(x, -9, label, ha="center", size=_SMALL_SIZE, color=canvas.GREY)
    for side, words in zip((1, -1), sides, strict=True):
        _draw_arcs(axes, words, centres, side)
        first = words.iloc[0]
        outcome = "right" if first["gold"] == first["predicted"] else "wrong"
        heading = f"{first['system']}: {canvas.label_text(first['predicted'])} ({outcome})"
        axes.text(4, side * (reach - 8), heading, va="center", size=7.5)
    gold = f"Gold: {canvas.label_text(sides[0]['gold'].iloc[0])}"
    axes.text(width - 4, reach - 8, gold, ha="right", va="center", size=7.5)


def _draw_arcs(axes: Axes, words: pd.DataFrame, centres: np.ndarray, side: int) -> None:
    for word, level in zip(words.itertuples(), _levels(words["head"].tolist()), strict=True):
        if word.head == ROOT:
            continue
        end, foot = centres[word.position], side * _BASE
        start = centres[word.head] + np.sign(word.position - word.head) * max(8 - level, 4)
        top, bend = foot + side * _LEVEL * level, np.sign(end - start) * 7
        colour = canvas.GREEN if word.on_path else canvas.GREY
        corners = [(start, foot), (start, top), (start + bend, top), (end - bend, top)]
        codes = [Path.MOVETO, Path.CURVE3, Path.CURVE3, Path.LINETO, Path.CURVE3, Path.CURVE3]
        axes.add_patch(
            PathPatch(
                Path([*corners, (end, top), (end, foot + side * 2)], codes),
                fill=False,
                edgecolor=colour,
                linewidth=0.5 + 5 * word.share,
                linestyle="-" if word.on_path else (0, (2, 1)),
            )
        )
        tip = {"marker": "v" if side > 0 else "^", "markersize": 3 + 5 * word.share}
        axes.plot(end, foot + side * 1.5, color=colour, markeredgewidth=0, **tip)
        if word.share >= _NUMBERED_SHARE:
            axes.text(
                (start + end) / 2,
                top,
                f"{100 * np.copysign(word.share, word.saliency):.0f}".replace("-", "−"),
                ha="center",
                va="center",
                size=_SMALL_SIZE,
                bbox={"color": "white", "pad": 0.6, "lw": 0},
            )

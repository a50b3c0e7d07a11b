"""The score as the trees get worse, with real parsers as points."""

from itertools import cycle
from typing import Any

import pandas as pd

from treewise.analysis.variations import by_tree_quality
from treewise.corpus import metrics
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.figures.subject import NotDrawn, Subject, seeds_note
from treewise.reporting.labels import SCORE_TITLES
from treewise.reporting.table import distinct
from treewise.reporting.tree_quality import parser_point_notes, tree_parts


def tree_quality(subject: Subject) -> Plot:
    study = subject.study
    if not (curves := [c for system in subject.systems if (c := by_tree_quality(study, system))]):
        raise NotDrawn("no corrupted run has its twin on the parses")
    if subject.split == "dev":
        raise NotDrawn("there is no test set")
    figure = canvas.new_figure(2.8)
    axes, numbers = figure.add_subplot(), []
    for points, colour, marker in zip(curves, cycle(canvas.COLOURS), cycle(canvas.MARKERS)):
        look: dict[str, Any] = {"color": colour, "marker": marker}
        title, line = points[0].system.title, []
        for point in points:
            score = study.score(point.system, subject.split)
            axes.vlines(point.kept, *score.interval, color=colour, linewidth=0.8)
            if point.parser:
                axes.plot(point.kept, score.value, markerfacecolor="white", **look)
            else:
                line.append((point.kept, score.value))
            numbers.append((title, point.name, point.kept, score.value, *score.interval))
        axes.plot(*zip(*line, strict=True), label=canvas.label_text(title), **look)
    first = [points[0].system for points in curves]
    axes.set_xlabel(
        f"Share of the {' or '.join(distinct(map(tree_parts, first)))} that is kept (%)"
    )
    axes.set_ylabel(f"{SCORE_TITLES[metrics.headline(first[0].metric)]} (%)")
    axes.grid(axis="y")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    shown = [point for points in curves for point in points]
    notes = [
        "Intervals are at 95%, over test examples and seeds.",
        seeds_note({point.system.title: len(point.system.records) for point in shown}),
        *parser_point_notes(shown),
    ]
    columns = ["system", "trees", "kept", "score", "low", "high"]
    return Plot(figure, pd.DataFrame(numbers, columns=columns), notes)

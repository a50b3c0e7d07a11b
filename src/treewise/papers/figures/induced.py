"""Figs. 7 and 8: how far the induced trees agree with the parse."""

import pandas as pd

from treewise.analysis.arcs import chance_of_head
from treewise.papers import statistics
from treewise.papers.figures import marks
from treewise.papers.subject import INDUCED, INDUCED_SCH, Subject
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.table import Number

_RANDOM = "random tree"


def induced_margin(subject: Subject) -> Plot:
    sch, plain = subject.system(INDUCED_SCH), subject.system(INDUCED)
    numbers = pd.concat(statistics.uas_points(subject, with_plain=True), ignore_index=True)
    numbers[["uas", "uas_ce"]] *= 100
    numbers["ratio"] = numbers["uas"] / numbers["uas_ce"].where(numbers["uas_ce"] > 0)

    figure = canvas.new_figure(2.7)
    titles = {"uas": f"UAS of {sch.title} (%)", "ratio": "UAS with SCH / UAS with CE"}
    for axes, (column, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        points = numbers[["margin", column]].dropna()
        look = {"s": 7, "alpha": min(0.6, 0.1 + 200 / (len(points) + 1)), "linewidths": 0}
        # As vectors, tens of thousands of points would make a file that viewers choke on.
        axes.scatter(*points.T.to_numpy(), color=canvas.BLUE, rasterized=True, **look)
        axes.set(xlabel="Structure margin (nats)", ylabel=title)
        if len(points):
            heading = f"Mean {points[column].mean():.{1 if column == 'uas' else 2}f}"
            axes.axhline(points[column].mean(), color=canvas.BLACK, linestyle="--", linewidth=0.8)
            if points.nunique().min() > 1:
                heading += f", Spearman's ρ = {points.corr('spearman').iloc[0, 1]:z.2f}"
            axes.set_title(heading)
    notes = [
        "Each point is an example under one seed. UAS is the share of its words whose head in the "
        "induced tree is that in the parse. Dashed lines are the means of the points.",
        canvas.seeds_note({system.title: len(subject.analyses(system)) for system in (sch, plain)}),
    ]
    if numbers["uas_ce"].any():
        ratio = Number.of(statistics.uas_ratio(subject), ".2f")
        notes.append(f"The ratio of the two mean UAS is {ratio}.")
    if lacking := numbers["ratio"].isna().sum():
        notes.append(
            f"The right panel lacks the {lacking:,} of {len(numbers):,} points whose UAS with CE "
            "is 0, so its mean is no fair estimate of that ratio."
        )
    title = "Margin and induced trees (as the SCH paper's Fig. 7)"
    return Plot(title, figure, numbers, notes)


def induced_labels(subject: Subject) -> Plot:
    systems = [subject.system(INDUCED), subject.system(INDUCED_SCH)]
    runs = {system.title: list(subject.analyses(system).values()) for system in systems}
    words = runs[systems[0].title][0].words
    hits = {
        title: sum(run.words["model_head"] == words["head"] for run in of) / len(of)
        for title, of in runs.items()
    }
    percents = 100 * pd.DataFrame(hits | {_RANDOM: chance_of_head(words)})
    numbers = marks.label_counts(words).join(percents.groupby(words["label"]).mean())
    shown = numbers.head(marks.LABELS_SHOWN)

    figure = canvas.new_figure(0.6 + canvas.ROW * max(len(shown), 3))
    axes = figure.subplots()
    looks = [*(marks.BY_LOSS[system.loss] for system in systems), marks.CHANCE]
    for title, look, shift in zip(percents, looks, marks.SHIFTS, strict=True):
        marks.dots(axes, shown[title], title, look, shift)
    marks.name_labels(axes, shown)
    axes.set(xlim=(0, None), xlabel="Words with the parse's head (%)")
    overall = ", ".join(f"{title} {value:.1f}" for title, value in percents.mean().items())
    notes = [
        f"UAS over all {len(words):,} words, with roots and punctuation: {overall}.",
        marks.labels_note(numbers),
        canvas.seeds_note({title: len(of) for title, of in runs.items()}),
    ]
    title = "Induced trees by label (as the SCH paper's Fig. 8)"
    return Plot(title, figure, numbers.reset_index(), notes)

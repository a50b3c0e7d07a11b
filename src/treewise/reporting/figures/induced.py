"""Figs. 7 and 8: how far the induced trees agree with the parse."""

import pandas as pd

from treewise.analysis.arcs import chance_of_head
from treewise.analysis.tree_use import uas_ratio
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.figures.paths import cut_note, label_counts, name_labels
from treewise.reporting.figures.subject import Subject, seeds_note, with_interval
from treewise.training.record import read_decisions

_RANDOM = "random tree"


def induced_margin(subject: Subject) -> Plot:
    sch, plain = (subject.system("depgcn-in", loss) for loss in ("sch", "ce"))
    ours, theirs = subject.analyses(sch), subject.analyses(plain)
    tables = []
    for (seed, run), rival in zip(ours.items(), theirs.values(), strict=False):
        decisions = read_decisions(sch.folders[seed], subject.split, sch.averaging)
        scores = {"uas": 100 * run.examples["uas"], "uas_ce": 100 * rival.examples["uas"]}
        tables.append(decisions[["example", "margin"]].assign(seed=seed, **scores))
    numbers = pd.concat(tables, ignore_index=True).dropna(subset="uas")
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
    ratio = uas_ratio(subject.split, sch, plain)
    lacking = int(numbers["ratio"].isna().sum())
    notes = [
        f"The ratio of the two mean UAS is {with_interval(ratio, '.2f')}." if ratio else "",
        f"The right panel lacks the {lacking:,} of {len(numbers):,} points whose UAS with CE is 0, "
        "so its mean is no fair estimate of that ratio." * bool(lacking),
        seeds_note({sch.title: len(ours), plain.title: len(theirs)}),
    ]
    return Plot(figure, numbers, notes)


def induced_labels(subject: Subject) -> Plot:
    systems = [subject.system("depgcn-in", loss) for loss in ("ce", "sch")]
    runs = {system.title: list(subject.analyses(system).values()) for system in systems}
    words = runs[systems[0].title][0].words
    hits = {
        title: sum(run.words["model_head"] == words["head"] for run in of) / len(of)
        for title, of in runs.items()
    }
    percents = 100 * pd.DataFrame(hits | {_RANDOM: chance_of_head(words)})
    numbers = label_counts(words).join(percents.groupby(words["label"]).mean())
    shown = numbers.head(canvas.LABELS_SHOWN)

    figure = canvas.new_figure(0.6 + canvas.ROW * max(len(shown), 3))
    axes = figure.subplots()
    looks = [*(canvas.BY_LOSS[system.loss] for system in systems), canvas.CHANCE]
    for title, look, shift in zip(percents, looks, canvas.SHIFTS, strict=True):
        canvas.dots(axes, shown[title], title, look, shift)
    name_labels(axes, shown)
    axes.set(xlim=(0, None), xlabel="Words with the parse's head (%)")
    overall = ", ".join(f"{title} {value:.1f}" for title, value in percents.mean().items())
    notes = [
        f"UAS over all {len(words):,} words, with roots and punctuation: {overall}.",
        cut_note(numbers),
        seeds_note({title: len(of) for title, of in runs.items()}),
    ]
    return Plot(figure, numbers.reset_index(), notes)

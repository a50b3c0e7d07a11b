"""Fig. 6: how much of the saliency lies on the shortest path between the entities."""

from collections.abc import Iterable

import pandas as pd

from treewise.analysis.arcs import saliency_shares
from treewise.analysis.jackknife import contrast
from treewise.analysis.record import RunAnalysis
from treewise.papers import statistics
from treewise.papers.figures import marks
from treewise.papers.subject import PARSED, PARSED_SCH, Subject
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.table import Number

_EVEN = "even spread"


def path_saliency(subject: Subject) -> Plot:
    systems = [subject.system(PARSED), subject.system(PARSED_SCH)]
    runs = {system.title: list(subject.analyses(system).values()) for system in systems}
    first = runs[systems[0].title][0]
    examples, words = first.examples, first.words
    gain = statistics.path_share_gain(subject)
    shares = dict(zip(runs, statistics.measured(subject, "path_share", *systems), strict=True))
    even = examples.set_index("example").eval("path_length / arcs").to_frame()
    shares[_EVEN] = even.loc[shares[systems[0].title].index]
    means = {title: contrast((100, statistics.mean(subject, of))) for title, of in shares.items()}
    totals = [(title, found.value, *found.interval) for title, found in means.items()]
    whole = pd.DataFrame(totals, columns=["system", "share", "low", "high"])

    arcs = words["example"].map(examples.set_index("example")["arcs"])
    by_label = marks.label_counts(words).query("on_paths > 0")
    for title, of in runs.items():
        by_label[title] = _on_path_means(words, (saliency_shares(run.words) for run in of))
    by_label[_EVEN] = _on_path_means(words, [1 / arcs])

    shown = by_label.head(marks.LABELS_SHOWN)
    heights = [canvas.ROW * len(whole), canvas.ROW * len(shown)]
    figure = canvas.new_figure(1.1 + sum(heights))
    top, bottom = figure.subplots(2, height_ratios=heights)
    looks = [*(marks.BY_LOSS[system.loss] for system in systems), marks.CHANCE]
    for row, (total, look) in enumerate(zip(totals, looks, strict=True)):
        canvas.whisker(top, row, *total[1:], **look)
        marks.dots(bottom, shown[total[0]], total[0], look, marks.SHIFTS[row])
    canvas.name_rows(top, list(shares))
    marks.name_labels(bottom, shown)
    top.set(xlim=(0, 100), xlabel="Saliency on the whole path (% of the example's)")
    bottom.set(xlim=(0, None), xlabel="Saliency of one arc on the path (% of the example's)")

    per_arc = by_label.reset_index().melt(
        ["label", "on_paths", "in_all"], var_name="system", value_name="share"
    )
    numbers = pd.concat([per_arc, whole.assign(label="whole path")])
    notes = [
        "Even spread gives all arcs of an example the same share. Intervals are at 95%.",
        f"SCH less CE on the whole path: {Number.of(gain)} points.",
        _left_out(first, len(examples) - len(shares[_EVEN])),
        marks.labels_note(by_label),
        canvas.seeds_note({title: len(of) for title, of in runs.items()}),
    ]
    numbers = numbers.astype({"on_paths": "Int64", "in_all": "Int64"})
    title = "Saliency on the shortest path (as the SCH paper's Fig. 6)"
    return Plot(title, figure, numbers, notes)


def _on_path_means(words: pd.DataFrame, shares: Iterable[pd.Series]) -> pd.Series:
    mean = pd.concat(shares, axis=1).mean(axis=1)
    return 100 * mean[words["on_path"]].groupby(words["label"]).mean()


def _left_out(run: RunAnalysis, count: int) -> str:
    lengths, parsed = run.examples["path_length"], run.examples["arcs"].notna()
    causes = {
        "with entities in different sentences, and so no path": (lengths.isna() & parsed).sum(),
        "whose entities share a word": (lengths == 0).sum(),
        "without a parse": (~parsed).sum(),
    }
    causes["without any saliency"] = count - sum(causes.values())
    listed = "; ".join(f"{number:,} {cause}" for cause, number in causes.items() if number)
    total = f"{len(lengths):,} examples"
    return f"Left out of {total}: {listed}." if count else f"All {total} have a path."

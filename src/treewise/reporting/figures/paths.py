"""Fig. 6: how much of the saliency lies on the shortest path between the entities."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from treewise.analysis import means
from treewise.analysis.arcs import saliency_shares
from treewise.analysis.record import RunAnalysis, measures
from treewise.reporting.figures import canvas
from treewise.reporting.figures.canvas import Plot
from treewise.reporting.figures.subject import NotDrawn, Subject, seeds_note, with_interval

_EVEN = "even spread"


def path_saliency(subject: Subject) -> Plot:
    systems = [subject.system("depgcn-ex", loss) for loss in ("ce", "sch")]
    runs = {system.title: list(subject.analyses(system).values()) for system in systems}
    first = runs[systems[0].title][0]
    examples, words = first.examples, first.words
    shares = {title: 100 * measures(of, "path_share") for title, of in runs.items()}
    unknown = np.isnan(np.concatenate(list(shares.values()))).any(axis=0)
    gain = means.difference(*reversed(shares.values()))
    if gain is None:
        raise NotDrawn("no example has saliency and a path between its entities")
    shares[_EVEN] = 100 * (examples["path_length"] / examples["arcs"]).to_numpy()[None]
    totals = []
    for title, values in shares.items():
        found = means.mean(values[:, ~unknown])
        assert found is not None
        totals.append((title, found.value, *found.interval))
    whole = pd.DataFrame(totals, columns=["system", "share", "low", "high"])

    arcs = words["example"].map(examples.set_index("example")["arcs"])
    by_label = label_counts(words).query("on_paths > 0")
    for title, of in runs.items():
        by_label[title] = _on_path_means(words, (saliency_shares(run.words) for run in of))
    by_label[_EVEN] = _on_path_means(words, [1 / arcs])

    shown = by_label.head(canvas.LABELS_SHOWN)
    heights = [canvas.ROW * len(whole), canvas.ROW * len(shown)]
    figure = canvas.new_figure(1.1 + sum(heights))
    top, bottom = figure.subplots(2, height_ratios=heights)
    looks = [*(canvas.BY_LOSS[system.loss] for system in systems), canvas.CHANCE]
    for row, (total, look) in enumerate(zip(totals, looks, strict=True)):
        canvas.whisker(top, row, *total[1:], **look)
        canvas.dots(bottom, shown[total[0]], total[0], look, canvas.SHIFTS[row])
    canvas.name_rows(top, list(shares))
    name_labels(bottom, shown)
    top.set(xlim=(0, 100), xlabel="Saliency on the whole path (% of the example's)")
    bottom.set(xlim=(0, None), xlabel="Saliency of one arc on the path (% of the example's)")

    per_arc = by_label.reset_index().melt(
        ["label", "on_paths", "in_all"], var_name="system", value_name="share"
    )
    numbers = pd.concat([per_arc, whole.assign(label="whole path")])
    notes = [
        f"SCH less CE on the whole path: {with_interval(gain, '+.1f')} points.",
        _left_out(first, int(unknown.sum())),
        cut_note(by_label),
        seeds_note({title: len(of) for title, of in runs.items()}),
    ]
    return Plot(figure, numbers.astype({"on_paths": "Int64", "in_all": "Int64"}), notes)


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


def label_counts(words: pd.DataFrame) -> pd.DataFrame:
    """How often each dependency label occurs, the most frequent on the paths first."""
    counts = words.groupby("label")["on_path"].agg(on_paths="sum", in_all="size")
    return counts.sort_values(["on_paths", "in_all"], ascending=False, kind="stable")


def name_labels(axes: Axes, counts: pd.DataFrame) -> None:
    """Name the rows of a plot by dependency label, and put its legend beside it."""
    rows = zip(counts.index, counts["on_paths"], counts["in_all"], strict=True)
    canvas.name_rows(axes, [f"{canvas.label_text(name)} ({on:,} / {n:,})" for name, on, n in rows])
    axes.set_ylabel("Label (on the paths / in all)" if len(counts) > 9 else "Label")
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), handletextpad=0, borderaxespad=0)


def cut_note(counts: pd.DataFrame) -> str:
    note = f"The CSV has all {len(counts)} labels."
    return note if len(counts) > canvas.LABELS_SHOWN else ""

"""Is the margin a fair measure? The control corpora's answer."""

from collections.abc import Iterator, Sequence

import numpy as np

from treewise.analysis.fairness import Separation, separations
from treewise.analysis.significance import MIN_SEEDS
from treewise.analysis.systems import System
from treewise.reporting.labels import dataset_title
from treewise.reporting.results import Results, shown_splits
from treewise.reporting.table import Number, Row, Table, distinct
from treewise.reporting.tables.notes import data_notes

_NOTES = (
    "Only the attachment examples need the tree, so a fair measure of that need is higher on them. "
    "AUC is the chance that one of them measures higher than a lexical example, with its 95% "
    "interval: 1 is full separation, 0.5 none, and less the wrong way round.",
    "The margin is the gold label's log-probability with the tree less that without, in nats; a "
    "CE model has none. The random-tree drop is the probability that the gold label loses when "
    "the tree is replaced by a random one; DepGCN-In is given no tree, and has none.",
)


def fairness_tables(results: Results, systems: Sequence[System]) -> Iterator[Table]:
    rows: list[Row] = []
    for dataset in distinct(system.dataset for system in systems):
        own = [system for system in systems if system.dataset == dataset]
        split = shown_splits(own[0])[0]
        title = dataset_title(results.selection, dataset, split)
        rows += [{"Dataset": title} | _row(found) for found in separations(own, split)]
    if rows:
        notes = [*_NOTES, *data_notes(results.selection, (system.dataset for system in systems))]
        yield Table("fair-margin", "Is the margin a fair measure?", rows, notes)


def _row(found: Separation) -> Row:
    (low, high), seeds = found.interval, found.auc.seeds
    reading = "separates" if low > 0.5 else "wrong way round" if high < 0.5 else "not clear"
    if seeds < MIN_SEEDS:
        reading += "; seed variance not covered" if seeds == 1 else "; too few seeds"
    return {
        "Model": found.system.title,
        "Measure": found.measure,
        "Seeds": seeds,
        **{
            f"Median\n{part}": Number(float(np.median(values)), ".2f")
            for part, values in found.values.items()
        },
        "AUC": Number(found.auc.value, ".2f", interval=found.interval),
        "Reading": reading,
    }

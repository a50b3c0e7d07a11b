"""The comparisons, as a table to read and as plain numbers."""

from collections.abc import Sequence

import pandas as pd

from treewise.analysis.comparisons import KINDS, Comparison, Study
from treewise.analysis.significance import ALPHA, MIN_SEEDS
from treewise.config.selection import Selection
from treewise.reporting.labels import SCORE_TITLES, data_kind, dataset_title
from treewise.reporting.table import Number, Row, Table
from treewise.reporting.tables.notes import data_notes

_NUMERIC_COLUMNS = [
    *("dataset", "data", "split", "metric", "comparison", "treatment", "control"),
    *("treatment_score", "control_score", "gain", "low", "high", "standard_error"),
    *("p", "p_corrected", "family", "seeds", "examples", "groups", "declared"),
]


def significance_table(study: Study, datasets: Sequence[str]) -> Table:
    comparisons = [c for c in study.comparisons if c.dataset in datasets and not c.declared]
    notes = [
        "These comparisons are exploratory, and change no answer. Those that decide are in the "
        "tables of answers and of claims.",
        "The gain is the first system's score less the second's. Its interval is at 95%, and "
        "covers the choice of test groups and of seeds. Seeds is the smaller of their numbers.",
        "The p-values are two-sided and corrected by Holm's method for all the exploratory "
        "comparisons of models on that dataset, or all those of averagings (Tests). Intervals "
        "are not corrected.",
        *data_notes(study.selection, (found.dataset for found in comparisons)),
    ]
    return Table(
        "significance",
        "Significance of the exploratory comparisons",
        [_row(study, found) for found in comparisons],
        notes if comparisons else ["There is nothing to compare."],
    )


def _row(study: Study, found: Comparison) -> Row:
    gain = found.gain
    reading = "not significant"
    if found.p_corrected < ALPHA:
        reading = "better" if gain.value > 0 else "worse"
    if gain.seeds == 1:
        reading += "; seed variance not covered"
    elif gain.seeds < MIN_SEEDS:
        reading += "; too few seeds"
    return {
        "Dataset": dataset_title(study.selection, found.dataset, found.split),
        "Comparison": KINDS[found.kind],
        "System": found.titles[0],
        "Against": found.titles[1],
        "Metric": SCORE_TITLES[found.metric],
        "Seeds": gain.seeds,
        "Gain": Number(gain.value, "+.2f", interval=gain.interval),
        "Corrected p": Number(found.p_corrected, ".2g"),
        "Tests": found.family,
        "Reading": reading,
    }


def comparisons_frame(selection: Selection, comparisons: Sequence[Comparison]) -> pd.DataFrame:
    rows = [
        (
            *(found.dataset, data_kind(selection.datasets[found.dataset]), found.split),
            *(found.metric, found.kind, *found.titles, found.treatment_score, found.control_score),
            *(found.gain.value, *found.gain.interval, found.gain.error, found.gain.p_value()),
            *(found.p_corrected, found.family, found.gain.seeds, found.gain.examples),
            *(found.gain.groups, found.declared),
        )
        for found in comparisons
    ]
    return pd.DataFrame(rows, columns=_NUMERIC_COLUMNS)

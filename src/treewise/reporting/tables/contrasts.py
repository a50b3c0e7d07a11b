"""Tables that set readings of one model side by side: ablations, averagings, control parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import get_args

from treewise.analysis.systems import System, system_title
from treewise.analysis.variations import agreement, attachment, base_of
from treewise.config.selection import DEFAULT_VARIANT, Averaging
from treewise.corpus import metrics
from treewise.corpus.control import flat_ceiling
from treewise.reporting.labels import SCORE_TITLES, dataset_title
from treewise.reporting.results import Results, difference, shown_splits
from treewise.reporting.table import Number, Row, Table, distinct
from treewise.reporting.tables.notes import score_notes

_ABLATION_NOTES = (
    "Change is against the first variant that differs in one setting, or else against the default. "
    "Its 95% interval is uncorrected, and with one seed covers the test examples alone.",
    "Attachment is the percent of the parses' heads or brackets that altered trees keep, or of "
    "the corpus's own that a parser finds.",
)


def _rows(results: Results, systems: Sequence[System]) -> Iterator[tuple[System, str, Row]]:
    for dataset in distinct(system.dataset for system in systems):
        own = [system for system in systems if system.dataset == dataset]
        for split, system in product(shown_splits(own[0]), own):
            start: Row = {
                "Dataset": dataset_title(results.selection, system.dataset, split),
                "Model": system.title,
                "Seeds": len(system.records),
                "Metric": SCORE_TITLES[metrics.headline(system.metric)],
            }
            yield system, split, start


def ablation_tables(results: Results, systems: Sequence[System]) -> Iterator[Table]:
    varied = {(s.dataset, s.model, s.loss): None for s in systems if s.variant != DEFAULT_VARIANT}
    own = [s for key in varied for s in systems if (s.dataset, s.model, s.loss) == key]
    rows = []
    for system, split, start in _rows(results, own):
        base, score = base_of(results.study, system), results.score(system, split)
        change = difference(score, results.score(base, split))
        if change and base and split in system.test_splits:
            change = replace(change, interval=results.study.gain(system, base, split).interval)
        kept = attachment(system) if system.is_control else agreement(system)
        rows.append(
            {"Dataset": None, "Model": None, "Variant": system.variant}
            | start
            | {
                "Model": system_title(system.model, system.loss),
                "Parameters": system.record.parameters,
                "Score": score,
                "Change": change,
                "Against": base.variant if base else None,
                "Attachment": None if kept is None else Number(kept),
            }
        )
    if rows:
        notes = [*score_notes(results.selection, own), *_ABLATION_NOTES]
        yield Table("ablations", "Ablations and other variants", rows, notes)


def averaging_tables(results: Results, systems: Sequence[System]) -> Iterator[Table]:
    own = [system for system in systems if system.variant == DEFAULT_VARIANT]
    rows = []
    for system, split, row in _rows(results, own):
        best = results.score(system, split, averaging="best")
        for averaging in get_args(Averaging):
            score = results.score(system, split, averaging=averaging)
            row[averaging.capitalize()] = score
            if averaging != "best":
                row[f"{averaging.capitalize()} gain"] = difference(score, best)
        rows.append(row)
    if rows:
        notes = [
            "Best is the best checkpoint on dev. Weights and Posteriors average the best few; "
            "their gains are over Best.",
            *score_notes(results.selection, own, name_averaging=False),
        ]
        yield Table("averaging", "Checkpoint averaging", rows, notes)


def control_tables(results: Results, systems: Sequence[System]) -> Iterator[Table]:
    rows = []
    for system, split, row in _rows(results, systems):
        task = results.selection.datasets[system.dataset].settings.task
        rows.append(
            row
            | {
                "Whole": results.score(system, split),
                "SCH gain": results.sch_gain(system, split),
                "Lexical part": results.score(system, f"{split}/lexical"),
                "Attachment part": results.score(system, f"{split}/attachment"),
                "Ceiling": Number(flat_ceiling(task)),
            }
        )
    if rows:
        notes = [
            "In the lexical part a word gives the label. In the attachment part only the tree "
            "does, and Ceiling is the most that a model without it can expect there.",
            *score_notes(results.selection, systems),
        ]
        yield Table("scores", "Scores by part", rows, notes)

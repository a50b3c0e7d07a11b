"""The files for programs: results.csv, comparisons.csv, examples.csv, curves.csv, metrics.json."""

import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from treewise.analysis.comparisons import Study
from treewise.analysis.shapes import spans_of
from treewise.analysis.systems import System
from treewise.analysis.treatment import parsed_examples
from treewise.config.selection import DEFAULT_VARIANT
from treewise.corpus import metrics
from treewise.reporting.labels import data_kind

KEY = ["suite", "dataset", "model", "loss", "variant", "seed", "averaging", "split", "metric"]
_RESULTS = [*KEY, "value", "data", "delta", "run", "fold", "train_size", "trees"]
_COMPARISONS = [
    *("dataset", "data", "split", "metric", "comparison", "treatment", "control"),
    *("treatment_score", "control_score", "gain", "low", "high", "standard_error"),
    *("p", "p_corrected", "family", "seeds", "examples", "groups", "declared"),
]
_EXAMPLES = ["dataset", "change", "id", "text", "spans", "gold", "with_tree", "without_tree"]
_CURVES = ["dataset", "run", "seed", "epoch", "train_loss", "dev_score"]


def results_frame(study: Study, root: Path) -> pd.DataFrame:
    """A row for each figure of each run. The runs' folders are given from `root`."""

    def rows(system: System, variant: str, dev_only: bool) -> Iterator[tuple[object, ...]]:
        data = study.selection.datasets[system.dataset]
        kind = data_kind(data)
        kind = "cut-down" if system.record.is_cut_down and kind != "synthetic" else kind
        for seed, record in system.records.items():
            run = study.selection.suite, data.name, system.model, system.loss, variant, seed
            folder = Path(os.path.relpath(system.folders[seed], root)).as_posix()
            axes = map(record.settings.get, ("fold", "train_size", "trees"))
            extras = kind, system.delta, folder, *axes
            for averaging, splits in record.scores.items():
                for split in ["dev"] if dev_only else splits:
                    for metric, value in splits[split].items():
                        yield *run, averaging, split, metric, value, *extras

    found: list[tuple[object, ...]] = []
    for system in study.systems:
        found += rows(system, system.variant, dev_only=False)
        for tried in system.search:  # dev only, so that nobody can choose on test
            point = ",".join(f"{key}={value}" for key, value in tried.searched.items())
            found += rows(tried, f"{system.variant}/{point}", dev_only=True)
    return pd.DataFrame(found, columns=_RESULTS).astype({"fold": "Int64", "train_size": "Int64"})


def comparisons_frame(study: Study) -> pd.DataFrame:
    rows = []
    for found in study.comparisons:
        ours, gain = found.treatment, found.gain
        data = ours.dataset, data_kind(study.selection.datasets[ours.dataset]), found.split
        scores = [study.scored(side, found.split).scores.mean() for side in (ours, found.control)]
        sides = metrics.headline(ours.metric), found.kind, *found.titles, *scores
        test = gain.value, *gain.interval, gain.error, gain.p_value(), found.p_corrected
        sizes = found.family, gain.seeds, gain.examples, gain.groups
        rows.append((*data, *sides, *test, *sizes, found.declared))
    return pd.DataFrame(rows, columns=_COMPARISONS)


def examples_frame(study: Study) -> pd.DataFrame:
    """Every decision that a declared treatment's trees fixed or broke."""
    rows = []
    for answer in study.answers:
        if not (answer.against_flat and (examples := parsed_examples(study, answer))):
            continue
        dataset = study.selection.datasets[answer.dataset].name
        for change in answer.changes:
            texts = [text.raw for text in examples[change.example].texts]
            spans = [texts[0][start:end] for start, end in spans_of(change.spans)]
            listed = texts, spans, change.gold, change.treatment.usual, change.flat.usual
            rows.append((dataset, change.kind, change.example, *map(" | ".join, listed)))
    return pd.DataFrame(rows, columns=_EXAMPLES)


def curves_frame(study: Study) -> pd.DataFrame:
    rows = [
        point | {"dataset": system.dataset, "run": _run_name(system), "seed": seed}
        for system in study.systems
        for seed, record in system.records.items()
        for point in record.curve
    ]
    return pd.DataFrame(rows, columns=_CURVES).astype({"epoch": int})


def headline_metrics(study: Study) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for system in study.systems:
        for split in system.shown_splits:
            name = system.dataset if split == "test" else f"{system.dataset}/{split}"
            found.setdefault(name, {})[_run_name(system)] = round(system.mean_score(split), 4)
    return found


def _run_name(system: System) -> str:
    """It outlives a change of settings, so DVC can match two versions."""
    variant = "" if system.variant == DEFAULT_VARIANT else f"-{system.variant}"
    return f"{system.model}-{system.loss}{variant}"

"""results.csv: one row for each figure of each run, and the means that tables show."""

from collections.abc import Iterator
from statistics import fmean, stdev

import pandas as pd

from treewise.analysis.comparisons import Study
from treewise.analysis.systems import System, find
from treewise.reporting.labels import data_kind
from treewise.reporting.table import Number

KEY = ["suite", "dataset", "model", "loss", "variant", "seed", "averaging", "split", "metric"]
COLUMNS = [*KEY, "value", "data", "delta", "run", "fold", "train_size", "trees"]


def results_frame(study: Study) -> pd.DataFrame:
    def rows(system: System, variant: str, dev_only: bool) -> Iterator[tuple[object, ...]]:
        data = study.selection.datasets[system.dataset]
        kind = data_kind(data)
        kind = "cut-down" if system.record.is_cut_down and kind != "synthetic" else kind
        for seed, record in system.records.items():
            run = study.selection.suite, data.name, system.model, system.loss, variant, seed
            axes = map(record.settings.get, ("fold", "train_size", "trees"))
            extras = kind, system.delta, system.folders[seed].as_posix(), *axes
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
    return pd.DataFrame(found, columns=COLUMNS).astype({"fold": "Int64", "train_size": "Int64"})


class Results:
    """The rows of results.csv, and their means over seeds. Folds are pooled before scoring."""

    def __init__(self, study: Study) -> None:
        self.study, self.selection = study, study.selection
        self.frame = results_frame(study)

    def score(
        self, system: System | None, split: str, metric: str = "", averaging: str = ""
    ) -> Number | None:
        """Mean and spread; by default of the headline score under the headline averaging."""
        if system is None or not (values := system.scores(split, metric, averaging)):
            return None
        style = ".2f" if system.metric == "span-f1" else ".1f"  # as in the two papers
        return Number(fmean(values), style, stdev(values) if len(values) > 1 else None)

    def sch_gain(self, system: System | None, split: str) -> Number | None:
        if system is None or system.loss != "sch":
            return None
        plain = find(self.study.systems, system.dataset, system.model, "ce", system.variant)
        return difference(self.score(system, split), self.score(plain, split))


def difference(first: Number | None, second: Number | None) -> Number | None:
    if first is None or second is None:
        return None
    return Number(first.value - second.value, f"+{first.style}")


def shown_splits(system: System) -> list[str]:
    """The test splits or, for a dataset without any, dev."""
    return system.test_splits or ["dev"]

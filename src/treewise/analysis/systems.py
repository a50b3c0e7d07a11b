"""A selection's runs, grouped over seeds, with each sweep of `delta` decided on dev."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import pandas as pd

from treewise import metrics
from treewise.config.models import LOSSES, MODELS
from treewise.config.selection import DEFAULT_VARIANT, SelectedRun, Selection
from treewise.training.record import RunRecord, read_decisions

_LOSS_SUFFIXES = {"ce": "", "sch": " + SCH", "joint": " + joint"}


def system_title(model: str, loss: str = "ce", variant: str = DEFAULT_VARIANT) -> str:
    title = MODELS[model].title + _LOSS_SUFFIXES[loss]
    return title if variant == DEFAULT_VARIANT else f"{title} ({variant})"


@dataclass(frozen=True, eq=False)
class System:
    """Runs that differ only in their seed: one row of a table."""

    dataset: str
    model: str
    loss: str
    variant: str
    delta: float | None
    random_trees: bool
    averaging: str
    metric: str
    folders: dict[int, Path]  # by seed, ascending
    records: dict[int, RunRecord]
    analyses: dict[int, Path]  # of the seeds that are analysed
    sweep: tuple["System", ...] = ()  # every value of `delta` tried, if there were several

    @property
    def title(self) -> str:
        return system_title(self.model, self.loss, self.variant)

    @property
    def record(self) -> RunRecord:
        """The first seed's record, for what all seeds share."""
        return next(iter(self.records.values()))

    @property
    def test_splits(self) -> list[str]:
        splits = self.record.scores[self.averaging]
        return [split for split in splits if split != "dev" and "/" not in split]

    @property
    def dev_score(self) -> float:
        return self.mean_score("dev", metrics.headline(self.metric))

    def mean_score(self, split: str, name: str) -> float:
        return fmean(run.scores[self.averaging][split][name] for run in self.records.values())

    def decisions(self, split: str) -> list[pd.DataFrame]:
        """One table for each seed. In the sentence tasks, all have the same rows."""
        return [read_decisions(at, split, self.averaging) for at in self.folders.values()]


def is_right(decisions: pd.DataFrame) -> pd.Series:
    return decisions["gold"] == decisions["predicted"]


def chosen_systems(selection: Selection) -> list[System]:
    """The systems in table order. Of a sweep, that with the best mean dev score is chosen."""
    groups: dict[tuple[str, str, str, str], dict[float | None, list[SelectedRun]]] = {}
    for run in selection.runs:
        key = run.dataset, run.model, run.loss, run.variant
        groups.setdefault(key, defaultdict(list))[run.delta].append(run)
    systems = []
    for by_delta in groups.values():
        tried = sorted(
            (_load(selection, runs) for runs in by_delta.values()), key=lambda s: s.delta or 0
        )
        best = max(tried, key=lambda system: system.dev_score)  # a tie goes to the smaller delta
        systems.append(replace(best, sweep=tuple(tried)) if len(tried) > 1 else best)
    datasets = list(selection.datasets)
    return sorted(systems, key=lambda system: (datasets.index(system.dataset), row_order(system)))


def row_order(system: System) -> tuple[bool, int, str, int]:
    return (
        system.variant != DEFAULT_VARIANT,
        list(MODELS).index(system.model),
        system.variant,
        LOSSES.index(system.loss),
    )


def find(
    systems: Iterable[System],
    dataset: str,
    model: str,
    loss: str = "ce",
    variant: str = DEFAULT_VARIANT,
) -> System | None:
    wanted = dataset, model, loss, variant
    return next((s for s in systems if (s.dataset, s.model, s.loss, s.variant) == wanted), None)


def _load(selection: Selection, runs: list[SelectedRun]) -> System:
    folders = {run.seed: Path(run.folder) for run in sorted(runs, key=lambda run: run.seed)}
    return System(
        **runs[0].model_dump(
            include={"dataset", "model", "loss", "variant", "delta", "random_trees", "averaging"}
        ),
        metric=selection.datasets[runs[0].dataset].settings.metric,
        folders=folders,
        records={seed: RunRecord.load(folder) for seed, folder in folders.items()},
        analyses={run.seed: Path(run.analysis) for run in runs if run.analysis},
    )

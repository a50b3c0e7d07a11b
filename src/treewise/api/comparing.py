"""`treewise.compare`: a project for the user's data, and the real workflow run in it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from treewise.api.describing import OwnData, announce
from treewise.api.options import SEEDS_TO_COMPARE, Data, Named, Options
from treewise.api.projects import DATA, claimed, folder_of, run_workflow, write_project
from treewise.components.kinds import Model
from treewise.components.registry import find
from treewise.config.arms import wanted_runs
from treewise.pipeline.suite import TABLES
from treewise.tasks import TASKS

log = logging.getLogger(__name__)
_TEST_SHARE = 0.2


@dataclass(frozen=True)
class Findings:
    """What a study in `folder` found. Printed, it is the scores and the verdict."""

    folder: Path

    @property
    def results(self) -> pd.DataFrame:
        """Every score, as in `results.csv`."""
        return pd.read_csv(self.folder / TABLES / "results.csv")

    def __str__(self) -> str:
        files = (self.folder / TABLES / name for name in ("headline.txt", "verdict.txt"))
        return "\n".join(file.read_text(encoding="utf-8") for file in files).rstrip()


def compare(
    data: Data,
    *,
    task: str,
    model: Named | Sequence[Named] = (),
    loss: Named | Sequence[Named] = (),
    seeds: int = SEEDS_TO_COMPARE,
    cores: int | None = None,
    **options: Any,
) -> Findings:
    """Train a grid of models and losses on a file or a DataFrame, and compare them.

    `options` are those of `treewise.train`. With the same `out`, it resumes.
    """
    given = Options.of(task, options)
    own = OwnData.read(data, given)
    models, losses = (
        [*map(own.name_of, [named] if isinstance(named, str | type) else named)]
        for named in (model, loss)
    )
    settings = {"seeds": [*range(given.seed, given.seed + seeds)]}
    params = own.describe(_grid(task, models, losses) | {"settings": settings}, DATA, _TEST_SHARE)
    with claimed(out := folder_of(given), "compare"):
        announce(params)
        own.store(out / DATA)
        write_project(out, params, "compare")
        log.info("Runs in the grid: %d. Finished ones are kept.", len(wanted_runs(params)))
        run_workflow(out, cores)
    return Findings(out)


def _grid(task: str, models: Sequence[str], losses: Sequence[str]) -> dict[str, Any]:
    labels_spans = TASKS[task].labels_spans
    models = models or (("gcn", "htnn") if labels_spans else ("depgcn-ex", "depgcn-in", "htnn"))
    runs, on_random_trees = [], []
    for name in dict.fromkeys(
        ["majority", "linear", "pooling" if labels_spans else "bilstm", *models]
    ):
        model = find(Model, name)
        own = ["ce"] if model.structure == "none" else losses or ("ce", "sch")
        entries = [f"{name}+{loss}" for loss in own]
        runs += entries
        # In a span task the tree also supplies the spans, so a random one is no control.
        on_random_trees += entries * (model.reads_trees() and not labels_spans)
    random = {"runs": on_random_trees, "settings": {"trees": "random"}}
    return {"runs": runs, "variants": {"random-trees": random} if on_random_trees else {}}

"""`treewise.compare`: a project for the user's data, and the real workflow run in it."""

import logging
from collections.abc import Sequence
from typing import Any

from treewise.api import defaults
from treewise.api.describing import OwnData, announce
from treewise.api.findings import Findings
from treewise.api.options import SEEDS_TO_COMPARE, Data, Named, Options
from treewise.api.projects import DATA, claimed, folder_of, workflow_in, write_project
from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.components.kinds import Model
from treewise.components.registry import find
from treewise.config.arms import wanted_runs

log = logging.getLogger(__name__)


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
    own = OwnData.read(data, given, "compare")
    models, losses = (
        [*map(own.name_of, [named] if isinstance(named, str | type) else named)]
        for named in (model, loss)
    )
    settings = {"seeds": [*range(given.seed, given.seed + seeds)]}
    params = own.describe(
        _grid(task, models, losses) | {"settings": settings}, DATA, defaults.TEST_SHARE
    )
    with claimed(out := folder_of(given), "compare"):
        announce(params)
        own.store(out / DATA)
        write_project(out, params, "compare")
        log.info("Runs in the grid: %d. Finished ones are kept.", len(wanted_runs(params)))
        # Its progress goes to standard error, which leaves standard output to the result.
        with workflow_in(out, cores, output=2) as workflow:
            if workflow.wait():
                remedy = f"The cause is above, and in {out / 'logs'}. The same command carries on."
                raise TreewiseError("the workflow stopped", remedy)
    return Findings(out)


def _grid(task: str, models: Sequence[str], losses: Sequence[str]) -> dict[str, Any]:
    labels_spans = TASKS[task].labels_spans
    models = models or (("gcn", "htnn") if labels_spans else ("depgcn-ex", "depgcn-in", "htnn"))
    runs, with_trees = [], []
    for name in dict.fromkeys(
        ["majority", "linear", "pooling" if labels_spans else "bilstm", *models]
    ):
        model = find(Model, name)
        own = ["ce"] if model.structure == "none" else losses or ("ce", "sch")
        entries = [f"{name}+{loss}" for loss in own]
        runs += entries
        with_trees += entries * model.reads_trees()
    random = {"runs": with_trees, "settings": {"trees": "random"}}
    return {
        "runs": runs,
        "treatment": next(iter(with_trees), None),
        "variants": {"random-trees": random} if with_trees and not labels_spans else {},
    }

"""`treewise.compare`: an experiment with several models, on a user's data."""

from collections.abc import Sequence
from typing import Any

from treewise.api import choices
from treewise.api.describing import OwnData
from treewise.api.findings import Findings
from treewise.api.options import SEEDS_TO_COMPARE, Data, Named, Options
from treewise.api.studies import run_study
from treewise.components.kinds import Model
from treewise.components.registry import find
from treewise.config.run import KERNEL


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
        [own.name_of(one) for one in ([named] if isinstance(named, str | type) else named)]
        for named in (model, loss)
    )
    experiment = _grid(own.metric, models, losses or ["ce", "sch"])
    experiment["settings"]["seeds"] = list(range(given.seed, given.seed + seeds))
    params = own.describe({own.name: experiment}, choices.TEST_SHARE)
    return run_study(own, params, "compare", cores)


def _grid(metric: str, models: list[str], losses: list[str]) -> dict[str, Any]:
    if metric == "span-f1":
        plain, usual, controls = "pooling", ["gcn", "htnn"], []
    else:
        plain, usual, controls = "bilstm", ["depgcn-ex", "depgcn-in", "htnn"], ["random"]
    runs, with_trees = [], []
    for name in ["majority", "linear", plain, *(models or usual)]:
        kind = find(Model, name)
        entries = (
            [name]
            if name == KERNEL or kind.structure == "none"
            else [f"{name}+{loss}" for loss in losses]
        )
        runs += entries
        if kind.reads_trees():
            with_trees += entries
    treatment = next(iter(with_trees), None)
    return {"runs": runs, "treatment": treatment, "settings": {"controls": controls}}

"""`treewise.ask`: the experiment that says whether syntax helps, on a user's data."""

from dataclasses import replace
from typing import Any

from treewise.api import choices
from treewise.api.describing import OwnData
from treewise.api.findings import Verdict
from treewise.api.options import SEEDS_TO_ASK, Data, Named, Options
from treewise.api.studies import run_study
from treewise.common.errors import TreewiseError
from treewise.config.selection import DEFAULT_MARGIN, DEFAULT_VARIANT, FLAT_TWIN, LOCAL_CONTROL

_CORRUPTIONS = [0.25, 0.5, 1.0]
_SHARES_OF_TRAIN = (0.25, 0.5)


def ask(
    data: Data,
    *,
    task: str,
    model: Named | None = None,
    loss: Named = "ce",
    seeds: int = SEEDS_TO_ASK,
    folds: int | None = None,
    margin: float = DEFAULT_MARGIN,
    thorough: bool = False,
    cores: int | None = None,
    **options: Any,
) -> Verdict:
    """Does syntax help on this file or DataFrame? Printed, the result is the answer in words.

    Without `folds` it cross-validates only if a carved test set would be too small; 1 means never.
    `options` are those of `treewise.train`. With the same `out`, it resumes.
    """
    if seeds < 1 or not 0 < margin <= 100:
        raise TreewiseError("seeds and margin must be positive", "Give the margin in points.")
    given = Options.of(task, options)
    own = OwnData.read(data, given)
    treatment = f"{own.name_of(model or choices.model(own.metric))}+{own.name_of(loss)}"
    size = len(own.splits["train"])
    if folds is None and given.test is None:
        folds = choices.folds(size, seeds, margin)
    settings: dict[str, Any] = {"seeds": list(range(given.seed, given.seed + seeds))}
    if folds not in (None, 1):
        settings["folds"] = folds
        if "dev" in own.splits:  # where ids clash, folds would rename those of train too
            own.splits["dev"] = [replace(e, id=f"dev/{e.id}") for e in own.splits["dev"]]
    experiments = {
        own.name: {
            "runs": ["majority", "linear", treatment],
            "treatment": treatment,
            "margin": float(margin),
            "settings": settings,
        }
    }
    if thorough:
        experiments |= _curves(own.name, treatment, size, settings)
    found = run_study(own, own.describe(experiments, choices.TEST_SHARE), "ask", cores)
    return next(verdict for verdict in found.verdicts if verdict["primary"])


def _curves(dataset: str, treatment: str, size: int, settings: dict[str, Any]) -> dict[str, Any]:
    """How good must the parser be, and does more data replace syntax?"""
    sizes = [max(round(share * size * (1 - choices.TEST_SHARE)), 1) for share in _SHARES_OF_TRAIN]
    by_size = {"vary": {"train_size": sizes}, "controls": [FLAT_TWIN, LOCAL_CONTROL]}
    return {
        f"{dataset}-noise": {
            "dataset": dataset,
            "variant": "noise",
            "control_of": DEFAULT_VARIANT,
            "runs": [treatment],
            "settings": settings | {"vary": {"corruption": _CORRUPTIONS}},
        },
        f"{dataset}-size": {
            "dataset": dataset,
            "variant": "size",
            "runs": ["linear", treatment],
            "settings": settings | by_size,
        },
    }

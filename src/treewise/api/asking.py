"""`treewise.ask`: the experiment that says whether syntax helps, on a user's data."""

from typing import Any

from treewise.api import defaults
from treewise.api.describing import OwnData, announce
from treewise.api.findings import Findings, Verdict
from treewise.api.options import SEEDS_TO_ASK, Data, Named, Options
from treewise.api.projects import DATA, claimed, folder_of, write_project
from treewise.api.waiting import run_with_progress
from treewise.common.errors import TreewiseError
from treewise.config.selection import DEFAULT_MARGIN, FLAT_TWIN, LOCAL_CONTROL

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
    own = OwnData.read(data, given, "ask")
    treatment = f"{own.name_of(model or defaults.model(task))}+{own.name_of(loss)}"
    size = len(own.splits["train"])
    if folds is None and given.test is None:
        folds = defaults.folds(size, seeds, margin)
    settings: dict[str, Any] = {"seeds": [*range(given.seed, given.seed + seeds)]}
    settings |= {} if folds in (None, 1) else {"folds": folds}
    experiment = {
        "runs": ["majority", "linear", treatment],
        "treatment": treatment,
        "margin": float(margin),
        "settings": settings,
    }
    curves = {"variants": _curves(treatment, size)} if thorough else {}
    params = own.describe(experiment | curves, DATA, defaults.TEST_SHARE)
    with claimed(out := folder_of(given), "ask"):
        announce(params)
        words = own.count_words()
        own.store(out / DATA)
        write_project(out, params, "ask")
        run_with_progress(out, params, words, cores)
    return next(verdict for verdict in Findings(out).verdicts if verdict["primary"])


def _curves(treatment: str, size: int) -> dict[str, Any]:
    """How good must the parser be, and does more data replace syntax?"""
    sizes = [max(round(share * size * (1 - defaults.TEST_SHARE)), 1) for share in _SHARES_OF_TRAIN]
    by_size = {"vary": {"train_size": sizes}, "controls": [FLAT_TWIN, LOCAL_CONTROL]}
    return {
        "noise": {"runs": [treatment], "settings": {"vary": {"corruption": _CORRUPTIONS}}},
        "size": {"runs": ["linear", treatment], "settings": by_size},
    }

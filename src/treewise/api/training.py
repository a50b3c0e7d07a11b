"""`treewise.train`: the workflow's jobs for one run, carried out in this process."""

import filecmp
import logging
import shutil
from pathlib import Path
from typing import Any

import torch

from treewise.api import defaults
from treewise.api.describing import OwnData, announce
from treewise.api.options import Data, Named, Options
from treewise.api.projects import claimed, folder_of
from treewise.common.errors import TreewiseError
from treewise.common.files import atomic_file
from treewise.common.tasks import TASKS
from treewise.components.kinds import Model
from treewise.components.registry import find
from treewise.pipeline.plan import Plan
from treewise.serving.predictor import Predictor, load
from treewise.training.record import RECORD_FILE

log = logging.getLogger(__name__)
_EXTRA_WORDS = 50_000


def train(
    data: Data, *, task: str, model: Named | None = None, loss: Named | None = None, **options: Any
) -> Predictor:
    """Train one model on a file or a DataFrame, and return it as `treewise.load` would.

    `options` are the flags of `treewise train`, such as `out`, `dev`, `epochs` or `text_column`,
    and `settings={...}` for `--set`. With the same `out`, it resumes.
    """
    given = Options.of(task, options)
    own, labels_spans = OwnData.read(data, given, "train"), TASKS[task].labels_spans
    model = own.name_of(model or defaults.model(task))
    has_two_views = find(Model, model).structure != "none" and not labels_spans
    loss = own.name_of(loss or ("sch" if has_two_views else "ce"))
    out = folder_of(given)
    work, settings = out / "work", {"seeds": [given.seed], "extra_words": _EXTRA_WORDS}
    experiment = {"runs": [f"{model}+{loss}"], "settings": settings}
    params = own.describe(experiment, str(work.absolute() / "input"))
    plan = Plan(params, results=str(work), scratch=str(work / "cache"))
    if len(plan.wanted) > 1 or plan.wanted[0].averaging != "weights":
        raise TreewiseError(
            "train makes one model, the average of its best checkpoints' weights",
            "For several seeds, folds or values, or another averaging, use compare.",
        )
    with claimed(out, "train"):
        announce(params)
        own.store(work / "input")
        threads = torch.get_num_threads()
        try:
            [run] = plan.carry_out().runs
        finally:
            torch.set_num_threads(threads)
            torch.set_flush_denormal(False)
        _publish(Path(run.folder), out)
    return load(out, device=given.device)


def _publish(run: Path, out: Path) -> None:
    """Without `model.json` there is no model, so a stop here leaves no mix of two."""
    description, record = out / "model.json", out / RECORD_FILE
    if record.exists() and not filecmp.cmp(record, run / RECORD_FILE, shallow=False):
        log.warning("This model replaces the one in %s, whose run stays in work/runs.", out)
    description.unlink(missing_ok=True)
    files = [run / RECORD_FILE, *(run / "model").glob("[!.]*")]
    for file in sorted(files, key=lambda file: file.name == description.name):
        with atomic_file(out / file.name) as partial:
            shutil.copyfile(file, partial)

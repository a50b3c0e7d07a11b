"""`treewise.train`: an experiment of one run, whose model is put at the top of its folder."""

import filecmp
import shutil
from pathlib import Path
from typing import Any

from treewise.api import choices
from treewise.api.describing import EXTRA_WORDS, OwnData
from treewise.api.folders import claimed, write_params
from treewise.api.options import Data, Named, Options
from treewise.api.studies import prepared
from treewise.common.errors import TreewiseError
from treewise.common.files import atomic_file
from treewise.config.arms import wanted_runs
from treewise.migration.runs import adopt_results
from treewise.serving.predictor import Predictor, load
from treewise.steps.recipes import Recipe
from treewise.steps.runner import train_all
from treewise.steps.suite import Suite
from treewise.steps.track import track_runs
from treewise.steps.train import Training
from treewise.training.record import RECORD_FILE, RunRecord
from treewise.training.stored import MODEL_FILE

WORK = "work"  # the project that trains the model


def train(
    data: Data, *, task: str, model: Named | None = None, loss: Named | None = None, **options: Any
) -> Predictor:
    """Train one model on a file or a DataFrame, and return it as `treewise.load` would.

    `options` are the flags of `treewise train`, such as `out`, `dev`, `epochs` or `text_column`,
    and `settings={...}` for `--set`. With the same `out`, it resumes.
    """
    given = Options.of(task, options)
    own = OwnData.read(data, given)
    entry = f"{own.name_of(model or choices.model(own.metric))}+{own.name_of(loss or 'ce')}"
    settings = {"seeds": [given.seed], "extra_words": EXTRA_WORDS}
    params = own.describe({own.name: {"runs": [entry], "settings": settings}})
    if len(wanted := wanted_runs(params)) > 1 or wanted[0].averaging != "weights":
        raise TreewiseError(
            "train makes one model, the average of its best checkpoints' weights",
            "For several seeds, folds or values, or another averaging, use compare.",
        )
    with claimed(given, "train") as folder:
        suite = Suite(params, folder / WORK)
        adopt_results(folder / WORK, [suite])  # an earlier release's run, if it is this one
        [training] = prepared(own, suite)
        _refuse_to_replace(folder, suite, training)
        write_params(folder / WORK, params)
        list(train_all(suite, [training], cores=1, evaluates=False))
        _publish(suite.layout.run(training.wanted), folder)
        track_runs(suite.selection([training]), params.tracking.uri)
    return load(folder, device=given.device)


def _refuse_to_replace(folder: Path, suite: Suite, training: Training) -> None:
    if not (folder / MODEL_FILE).exists():
        return
    layout, encoding = suite.layout, training.encoding
    run = layout.run(training.wanted)
    if suite.is_trained(training) and filecmp.cmp(run / RECORD_FILE, folder / RECORD_FILE, False):
        return
    # The work may have been deleted since, and the model still be this one.
    inputs = [layout.examples(encoding.corpus), *layout.receipts(encoding).values()]
    if not Recipe(run, training.settings(), inputs).sha256.startswith(
        RunRecord.load(folder).identity
    ):
        cause = "this folder holds a model of other data, settings or code"
        raise TreewiseError(cause, "Give another --out, or delete the folder.", file=folder)


def _publish(run: Path, folder: Path) -> None:
    """Without `model.json` there is no model, so a stop here leaves no mix of two."""
    (folder / MODEL_FILE).unlink(missing_ok=True)
    files = [run / RECORD_FILE, *(run / "model").glob("[!.]*")]
    for file in sorted(files, key=lambda file: file.name == MODEL_FILE):
        with atomic_file(folder / file.name) as partial:
            shutil.copyfile(file, partial)

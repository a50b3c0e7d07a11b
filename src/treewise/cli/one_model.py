"""`treewise train`: the workflow's jobs for one run, carried out in this process."""

import filecmp
import logging
import shlex
import shutil
from pathlib import Path

from treewise import metrics
from treewise.cli.experiment import Design, announce, build_params, read_splits, store_splits
from treewise.cli.options import Reading, Training
from treewise.cli.outputs import claimed
from treewise.config.models import MODELS
from treewise.config.schema import check_known
from treewise.config.tasks import TASKS
from treewise.errors import TreewiseError
from treewise.files import atomic_file
from treewise.pipeline.plan import Plan
from treewise.pipeline.running import execute
from treewise.training.record import RECORD_FILE, RunRecord

log = logging.getLogger(__name__)
_EXTRA_WORDS = 50_000


def train(flags: Training, reading: Reading, model: str | None, loss: str | None) -> None:
    labels_spans = TASKS[flags.task].labels_spans
    model = model or ("htnn" if labels_spans else "depgcn-ex")
    check_known(model, MODELS, "model")
    loss = loss or ("sch" if MODELS[model].structured and not labels_spans else "ce")
    design = Design([f"{model}+{loss}"], {"seeds": [flags.seed], "extra_words": _EXTRA_WORDS})
    splits, work = read_splits(flags, reading), flags.out / "work"
    params = build_params(flags, splits, design, str(work.absolute() / "input"))
    plan = Plan(params, results=str(work), scratch=str(work / "cache"))
    if len(plan.requests) > 1 or plan.requests[0].averaging != "weights":
        raise TreewiseError(
            "train makes one model, the average of its best checkpoints' weights",
            "For several seeds, several values of delta or another averaging, use compare.",
        )
    with claimed(flags.out, "train"):
        announce(params)
        store_splits(splits, work / "input")
        del splits
        run = _carry_out(plan)
        _publish(run, flags.out)
    _report(RunRecord.load(run), plan, flags, reading)


def _carry_out(plan: Plan) -> Path:
    """Returns the run's folder."""
    for download in plan.downloads:  # these only take checksums, which may have changed
        execute(download)
    [run] = plan.resolve().runs
    for job in plan.jobs.values():
        if not Path(job.output).exists():
            log.info("[%s]", job.label)
            execute(job)
    return Path(run.folder)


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


def _report(record: RunRecord, plan: Plan, flags: Training, reading: Reading) -> None:
    [dataset] = plan.params.datasets.values()
    name, scores = metrics.headline(dataset.metric), record.scores["weights"]
    print(f"\nTrained {record.name} for {len(record.curve)} epochs. The model is in {flags.out}.")
    print(f"Its {metrics.TITLES[dataset.metric]}, in percent:")
    print(f"  dev   {scores['dev'][name]:5.1f}  (it chose the checkpoints, so it flatters)")
    if "test" in scores:
        print(f"  test  {scores['test'][name]:5.1f}")
    out, columns = shlex.quote(str(flags.out)), ""
    for key in ("text_column", "text_b_column", "id_column"):
        if column := getattr(reading, key):
            columns += f" --{key.replace('_', '-')} {shlex.quote(column)}"
    print("\nNext:")
    print(f"  treewise predict {out} FILE{columns}")
    print(f"  treewise explain {out} FILE{columns} --out page.html")
    print("  treewise compare, with these flags and a new --out, to see whether syntax helps")

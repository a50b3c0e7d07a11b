"""`treewise compare`: a project for the user's data, and the real workflow run in it."""

import io
import logging
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ruamel.yaml import YAML

from treewise.cli.experiment import Design, announce, build_params, read_splits, store_splits
from treewise.cli.options import Reading, Training
from treewise.cli.outputs import claimed
from treewise.cli.projects import WORKFLOW, project_files, write_files
from treewise.config.models import MODELS
from treewise.config.params import Params, requests
from treewise.config.schema import check_known
from treewise.config.tasks import TASKS
from treewise.errors import TreewiseError
from treewise.files import write_text
from treewise.pipeline.workflow import NO_HEADLINE, TABLES

log = logging.getLogger(__name__)
_DATA = "data"
_TEST_SHARE = 0.2
_HEADING = "# `treewise compare` writes this file each time. After editing it, run `snakemake`.\n"


def compare(
    flags: Training,
    reading: Reading,
    models: Sequence[str],
    losses: Sequence[str],
    seeds: int,
    cores: int | None,
) -> None:
    design = grid(flags.task, models, losses, range(flags.seed, flags.seed + seeds))
    splits = read_splits(flags, reading)
    params = build_params(flags, splits, design, _DATA)
    with claimed(flags.out, "compare"):
        announce(params)
        store_splits(splits, flags.out / _DATA)
        del splits
        write_files(project_files(WORKFLOW), flags.out)
        write_text(flags.out / "params.yaml", _HEADING + _as_yaml(params))
        log.info("Runs in the grid: %d. Finished ones are kept.", len(requests(params)))
        _run_workflow(flags.out, cores)
    tables = flags.out / TABLES
    print(f"\nAll tables: {tables / 'README.md'}\n")
    print((tables / "headline.txt").read_text(encoding="utf-8"))
    print((tables / "verdict.txt").read_text(encoding="utf-8"), end="")


def grid(task: str, models: Sequence[str], losses: Sequence[str], seeds: range) -> Design:
    labels_spans = TASKS[task].labels_spans
    models = models or (("gcn", "htnn") if labels_spans else ("depgcn-ex", "depgcn-in", "htnn"))
    runs, on_random_trees = [], []
    for model in dict.fromkeys(["pooling" if labels_spans else "bilstm", *models]):
        check_known(model, MODELS, "model")
        own = (losses or ("ce", "sch")) if MODELS[model].structured else ["ce"]
        entries = [f"{model}+{loss}" for loss in own]
        runs += entries
        # In a span task the tree also supplies the spans, so a random one is no control.
        if MODELS[model].structure in ("dependencies", "constituents") and not labels_spans:
            on_random_trees += entries
    return Design(runs, {"seeds": list(seeds)}, on_random_trees, _TEST_SHARE)


def _as_yaml(params: Params) -> str:
    writer, text = YAML(), io.StringIO()
    writer.default_flow_style = None
    writer.dump(params.model_dump(mode="json", exclude_unset=True), text)
    return text.getvalue()


def _run_workflow(folder: Path, cores: int | None) -> None:
    command = [sys.executable, "-m", "snakemake", "--cores", str(cores or "all"), TABLES]
    # Its progress goes to standard error, which leaves standard output to the result.
    with subprocess.Popen(
        command, cwd=folder, stdout=2, env=os.environ | {NO_HEADLINE: "1"}
    ) as workflow:
        before = signal.signal(signal.SIGTERM, lambda *_: workflow.send_signal(signal.SIGINT))
        try:
            status = workflow.wait()
        except KeyboardInterrupt:
            workflow.send_signal(signal.SIGINT)
            workflow.wait()
            raise
        finally:
            signal.signal(signal.SIGTERM, before)
    if status:
        raise TreewiseError(
            "the workflow stopped",
            f"The cause is above, and in {folder / 'logs'}. The same command carries on.",
        )

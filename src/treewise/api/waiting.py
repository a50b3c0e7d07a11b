"""Says what a study will run and about how long it takes, then runs it behind one progress bar."""

import os
import time
from contextlib import chdir
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from treewise.api.projects import workflow_in
from treewise.common.errors import TreewiseError
from treewise.config.params import Params
from treewise.pipeline.jobs import Job
from treewise.pipeline.plan import Plan

# Rough costs on one core, at the default sizes; docs/performance.md has the measured times.
_SECONDS_TO_START = {"train": 2, "parse": 10, "features": 2, "analyse": 3}
_WORDS_A_SECOND = {"parse": 3_000, "states": 1_500, "features": 40_000}
_WORDS_TRAINED_A_SECOND = {"constituents": 5_000, "dependencies": 18_000}
_WORDS_TUNED_A_SECOND = 800  # of MiniLM
_USUAL_EPOCHS = 20
_SECONDS_FOR_TABLES = 20


def run_with_progress(folder: Path, params: Params, words: int, cores: int | None) -> None:
    """`words` is the size of the whole corpus."""
    with chdir(folder):  # a plan's paths start at its project
        plan = Plan(params)
        plan.fetch()
        plan.resolve()
        costs = {Path(j.output).absolute(): _seconds(j, words) for j in plan.jobs.values()}
        trainings = [job.output for job in plan.jobs.values() if job.rule == "train"]
        finished = sum(Path(output).exists() for output in trainings)
    cores = cores or os.cpu_count() or 1
    left = sum(seconds for output, seconds in costs.items() if not output.exists())
    minutes = (left / min(cores, len(trainings)) + _SECONDS_FOR_TABLES) / 60
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    said = [_design(plan), *[f"{finished} of them are finished, and are kept."] * bool(finished)]
    said.append(f"On {cores} cores, that should take about {_duration(minutes)}.")
    console.print(" ".join(said))

    log = folder / "logs" / "workflow.log"
    log.parent.mkdir(exist_ok=True)
    columns = "Training", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with (
        log.open("w") as stream,
        workflow_in(folder, cores, stream.fileno()) as workflow,
        Progress(*columns, console=console) as progress,
    ):
        total = sum(costs.values()) + _SECONDS_FOR_TABLES
        bar = progress.add_task("", total=total)
        while workflow.poll() is None:
            progress.update(bar, completed=sum(s for path, s in costs.items() if path.exists()))
            time.sleep(0.2)
        if not workflow.returncode:
            progress.update(bar, completed=total)
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
    for warning in dict.fromkeys(line.partition("warning: ")[2] for line in lines):
        console.print(warning, end="\n" * bool(warning))
    if workflow.returncode:
        causes = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        remedy = f"The details are in {log}. The same command carries on."
        raise TreewiseError(next(iter(causes), "the workflow stopped"), remedy)


def _seconds(job: Job, words: int) -> float:
    seconds = _SECONDS_TO_START.get(job.rule, 1) + words / _WORDS_A_SECOND.get(job.rule, 1e9)
    if job.rule == "train" and (run := job.params["wanted"].run).is_neural:
        epochs = min(run.training.epochs, _USUAL_EPOCHS if run.training.patience else 1e9)
        share = 0.4 if run.inputs.train_size else 1
        seconds += share * epochs * words / _WORDS_TRAINED_A_SECOND[run.kind.structure]
        seconds += share * epochs * words / _WORDS_TUNED_A_SECOND * job.finetunes
    return float(seconds)


def _design(plan: Plan) -> str:
    run = next(one.run for one in plan.wanted if one.run.is_neural)
    seeds = len({one.run.seed for one in plan.wanted})
    tested = f" on {run.inputs.folds} folds of all the examples" * bool(run.inputs.folds)
    curves = any(one.run.inputs.train_size for one in plan.wanted)
    return (
        f"This trains {run.kind.title} with parsed trees, without trees and with made-up trees, "
        f"with {seeds} seed{'s' * (seeds > 1)} each{tested}, and two simple baselines"
        f"{', then again with worse trees and with less data' * curves}: {len(plan.wanted)} runs."
    )


def _duration(minutes: float) -> str:
    if minutes < 1.5:
        return "a minute"
    return f"{minutes:.0f} minutes" if minutes < 100 else f"{minutes / 60:.0f} hours"

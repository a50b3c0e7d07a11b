"""The commands and their flags. docs/interface.md describes them."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import treewise
from treewise.api.options import SEEDS_TO_ASK, SEEDS_TO_COMPARE
from treewise.cli.options import (
    Cores,
    Device,
    InputFile,
    Json,
    ModelFolder,
    Reading,
    Serving,
    Task,
    Training,
    assignments,
)
from treewise.cli.wiring import Commands, wired
from treewise.common.tasks import MetricName, TaskName
from treewise.components.kinds import Loss, Model
from treewise.components.registry import named
from treewise.config.selection import DEFAULT_MARGIN

app = Typer(
    cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)

_MODELS, _LOSSES = (", ".join([*named(kind), "or a plug-in's"]) for kind in (Model, Loss))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"treewise {treewise.__version__}")
        raise Exit


@app.callback()
def about(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Does syntax help your task, by how much, and on which examples?"""


@app.command()
@wired
def ask(
    training: Training,
    reading: Reading,
    model: Annotated[
        str | None,
        Option(
            help="kernel, the quick test, is the default. A flag that only a network has selects "
            "depgcn-ex, or htnn for span-f1. Any network that reads trees may be named."
        ),
    ] = None,
    loss: Annotated[str | None, Option(help=f"A network's: {_LOSSES}. Default: ce.")] = None,
    seeds: Annotated[
        int | None, Option(min=1, max=100, help=f"Runs of each network. Default: {SEEDS_TO_ASK}.")
    ] = None,
    folds: Annotated[
        int | None,
        Option(min=1, max=100, help="Cross-validate a network; 1 for never. Default: if small."),
    ] = None,
    margin: Annotated[
        float, Option(metavar="POINTS", help="The smallest gain that would matter.")
    ] = DEFAULT_MARGIN,
    thorough: Annotated[
        bool, Option("--thorough", help="Also try a network on worse trees, and less data.")
    ] = False,
    slice_column: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Also give the gain for each value here.")
    ] = None,
    cores: Cores = None,
    as_json: Json = False,
) -> None:
    """Does syntax help on this file? Runs the experiment and answers. It resumes."""
    design: dict[str, Any] = {
        "seeds": seeds,
        "folds": folds,
        "margin": margin,
        "thorough": thorough,
        "slice_column": slice_column or (),
    }
    found = treewise.ask(
        **training.keywords(reading), model=model, loss=loss, cores=cores, **design
    )
    if as_json:
        print(json.dumps(found, ensure_ascii=False, indent=1))
    else:
        print(f"\nThe page to read: {found.page}\n\n{found}")


@app.command()
@wired
def check(file: InputFile, task: Task, reading: Reading, as_json: Json = False) -> None:
    """Read a labelled file, and show what was understood."""
    from treewise.cli import checking

    checking.check(file, task, reading, as_json)


@app.command()
@wired
def train(
    training: Training,
    reading: Reading,
    model: Annotated[
        str | None, Option(help=f"{_MODELS}. Default: depgcn-ex, or htnn for span-f1.")
    ] = None,
    loss: Annotated[str | None, Option(help=f"{_LOSSES}. Default: ce.")] = None,
) -> None:
    """Train one model. The same command resumes it."""
    from treewise.cli.training import report

    report(treewise.train(**training.keywords(reading), model=model, loss=loss))


@app.command()
@wired
def compare(
    training: Training,
    reading: Reading,
    model: Annotated[
        list[str] | None, Option(help="Only these models, beside the baselines.")
    ] = None,
    loss: Annotated[list[str] | None, Option(help="Only these losses.")] = None,
    seeds: Annotated[
        int, Option(min=1, max=100, help="Runs of each; a verdict needs 3.")
    ] = SEEDS_TO_COMPARE,
    cores: Cores = None,
) -> None:
    """Train models with and without syntax, and say whether it helps. It resumes."""
    grid: dict[str, Any] = {"model": model or (), "loss": loss or (), "seeds": seeds}
    found = treewise.compare(**training.keywords(reading), **grid, cores=cores)
    print(f"\nThe page to read: {found.page}\n\n{found}")


@app.command()
@wired
def predict(
    folder: ModelFolder,
    file: InputFile,
    serving: Serving,
    reading: Reading,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .jsonl or .csv file. Default: stdout.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Label a file with a model, as JSON Lines in the input's order."""
    from treewise.cli import predicting

    predicting.predict(folder, file, serving, reading, out, device)


@app.command()
@wired
def explain(
    folder: ModelFolder,
    file: InputFile,
    out: Annotated[Path, Option(metavar="PAGE.html", help="The page to write.")],
    serving: Serving,
    reading: Reading,
    limit: Annotated[int, Option(min=1, help="Most examples on the page.")] = 200,
    errors: Annotated[
        bool, Option("--errors", help="Show only what the model got wrong; needs labels.")
    ] = False,
) -> None:
    """Write a page with each example's tree, prediction and margin, and its label if it has one."""
    from treewise.cli import predicting

    predicting.explain(folder, file, serving, reading, out, limit, errors)


# A flag cannot take any number of values, so --against is left among the files.
@app.command(context_settings={"ignore_unknown_options": True})
@wired
def score(
    gold: Annotated[Path, Argument(help="Lines of id, tab and label, or a labelled file.")],
    predicted: Annotated[
        list[str],
        Argument(
            metavar="PREDICTED... [--against OTHER...]",
            help="Such lines, or what predict writes. To compare two systems, a file for each "
            "seed of one, then --against and those of the other.",
        ),
    ],
    metric: Annotated[MetricName, Option(help="The score to compute.")],
    reading: Reading,
    task: Annotated[TaskName | None, Option(help="Needed for the span tasks.")] = None,
    margin: Annotated[
        float | None,
        Option(
            metavar="POINTS",
            help=f"The smallest gain that would matter. Default: {DEFAULT_MARGIN:g}.",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Gets a page of the examples fixed and broken.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score predictions or, with --against, say whether they are better than others."""
    from treewise.cli import scoring

    ours, theirs = scoring.sides(predicted)
    options: dict[str, Any] = {"task": task, "margin": margin, "out": out}
    found = treewise.score(gold, ours, theirs or None, metric, reading=reading.options, **options)
    if as_json:
        print(json.dumps(found))
    elif found.page:
        print(f"The page to read: {found.page}\n\n{found}")
    else:
        print(found)


@app.command()
@wired
def settings(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="A project or a study.")] = Path(),
    config: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="As for Snakemake, such as suite=open.")
    ] = None,
) -> None:
    """Print the settings of every run of a project, without training."""
    from treewise.cli.settings import print_settings

    print_settings(folder, assignments(config or [], "--config"))


@app.command()
@wired
def init(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Made if need be.")] = Path(),
) -> None:
    """Set up the papers' workflow in a folder."""
    from treewise.api import projects

    projects.init(folder)
    move = "" if folder == Path() else f"cd {shlex.quote(str(folder))} && "
    print(f"The workflow is in {folder.resolve()}; params.yaml holds its settings. To run it:")
    print(f"  {move}snakemake --cores all results/tables")


@app.command()
@wired
def upgrade(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="A project or a study.")] = Path(),
) -> None:
    """Convert a folder that an earlier release made. Its runs are kept."""
    from treewise.cli.upgrading import upgrade_folder

    upgrade_folder(folder)

"""The shape of `params.yaml`, and the runs that a suite asks for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

from pydantic import Field

from treewise.config.data import Dataset, Hosts, Parser, Vectors
from treewise.config.formats import FORMATS
from treewise.config.models import LOSSES, MODELS
from treewise.config.run import GIVEN, Run, RunSettings
from treewise.config.schema import Name, OneOrMore, Schema, check_known
from treewise.config.selection import DEFAULT_VARIANT, Averaging
from treewise.config.tasks import TASKS
from treewise.errors import TreewiseError

Device = Literal["auto", "cpu", "cuda"]


class Variant(Schema):
    runs: OneOrMore[str]
    """Each is `MODEL` or `MODEL+LOSS`."""
    settings: RunSettings = RunSettings()


class Experiment(Variant):
    """What a suite trains on one dataset."""

    presets: OneOrMore[str] = Field(default_factory=list)
    """Names from `presets`, applied in order before `settings`."""
    by_run: dict[str, RunSettings] = Field(default_factory=dict)
    """Further settings for single entries of `runs`."""
    variants: dict[Name, Variant] = Field(default_factory=dict)
    """Controls and ablations: further runs, with settings on top of the experiment's."""


class Tracking(Schema):
    uri: str | None = "sqlite:///mlflow.db"
    """Any MLflow tracking URI, or null for none. MLFLOW_TRACKING_URI overrides it."""


class Params(Schema):
    suite: Name = "quick"
    only: OneOrMore[str] = Field(default_factory=list)
    missing: Literal["skip", "fail"] = "skip"
    mirrors: OneOrMore[str] = Field(default_factory=list)
    hosts: Hosts = Hosts()
    device: Device = "auto"
    tracking: Tracking = Tracking()
    overrides: RunSettings = RunSettings()
    presets: dict[Name, RunSettings] = Field(default_factory=dict)
    suites: dict[Name, dict[Name, Experiment]]
    parsers: dict[Name, Parser] = Field({"spacy": Parser(kind="spacy")})
    vectors: dict[Name, Vectors] = Field(default_factory=dict)
    datasets: dict[Name, Dataset]


@dataclass(frozen=True)
class Request:
    """A run as a suite asks for it."""

    dataset: str
    variant: str
    averaging: Averaging
    run: Run


def requests(params: Params) -> list[Request]:
    """The selected suite's runs. Refuses names that are not defined, and runs that cannot be."""
    check_known(params.suite, params.suites, "suite")
    suite = params.suites[params.suite]
    for name in params.only:
        check_known(name, suite, f"dataset of the suite {params.suite}")
    found: list[Request] = []
    for name, experiment in suite.items():
        if name in (params.only or suite):
            try:
                found += _experiment_requests(params, name, experiment)
            except TreewiseError as error:
                raise error.at(f"suites.{params.suite}.{name}") from None
    return found


def _experiment_requests(params: Params, name: str, experiment: Experiment) -> Iterator[Request]:
    check_known(name, params.datasets, "dataset")
    dataset = params.datasets[name]
    _check_dataset(dataset)
    for preset in experiment.presets:
        check_known(preset, params.presets, "preset")
    for entry in experiment.by_run:
        check_known(entry, experiment.runs, "entry of runs")
    if DEFAULT_VARIANT in experiment.variants:
        raise TreewiseError(f"{DEFAULT_VARIANT!r} names the headline runs", "Rename the variant.")
    shared = [*(params.presets[preset] for preset in experiment.presets), experiment.settings]
    task = dataset.task
    for variant, group in {DEFAULT_VARIANT: experiment, **experiment.variants}.items():
        for entry in dict.fromkeys(group.runs):
            own = experiment.by_run.get(entry) if group is experiment else group.settings
            settings = layered(*shared, own or RunSettings(), params.overrides)
            model, _, loss = entry.partition("+")
            loss = loss or "ce"
            check_known(settings.parser, [GIVEN, *params.parsers], "parser")
            if settings.vectors is not None:
                check_known(settings.vectors, params.vectors, "vectors")
            for split in settings.limit:
                check_known(split, dataset.split_names, "split")
            _check_run(task, model, loss, settings)
            deltas = settings.delta if loss == "sch" else settings.delta[:1]
            for delta, seed in product(dict.fromkeys(deltas), dict.fromkeys(settings.seeds)):
                run = Run.of(task, model, loss, seed, layered(settings, RunSettings(delta=[delta])))
                yield Request(name, variant, settings.averaging, run)


def layered(*layers: RunSettings) -> RunSettings:
    """The settings that result when each layer's own keys replace those before it."""
    values: dict[str, Any] = {}
    for layer in layers:
        values |= layer.model_dump(exclude_unset=True)
    return RunSettings(**values)


def _check_dataset(dataset: Dataset) -> None:
    check_known(dataset.format, ["control", *FORMATS], "format")
    if (dataset.metric == "span-f1") != TASKS[dataset.task].labels_spans:
        raise TreewiseError(
            f"the task {dataset.task} cannot be scored by {dataset.metric}",
            "span-f1 is the metric of the span tasks, and of no other.",
        )
    if not dataset.synthetic and not (dataset.source and "train" in dataset.splits):
        raise TreewiseError("the dataset has no files", "Give it a source and splits.train.")


def _check_run(task: str, model: str, loss: str, settings: RunSettings) -> None:
    check_known(model, MODELS, "model")
    check_known(loss, LOSSES, "loss")
    if loss != "ce" and not MODELS[model].structured:
        raise TreewiseError(
            f"the loss {loss} compares a flat view with a structured one, and {model} has only "
            "the flat one",
            "Train it with ce, or choose a model that reads a tree.",
        )
    if settings.trees == "random" and TASKS[task].labels_spans:
        raise TreewiseError(
            f"random trees are no control for {task}, where the tree also supplies the spans",
            "Use them on relation, document or pair.",
        )
    if settings.trees == "random" and MODELS[model].structure in ("none", "induced"):
        raise TreewiseError(
            f"{model} reads no given tree, so random trees would change nothing",
            "Leave it out of this variant.",
        )
    if task == "relation" and settings.entities == "mask" and settings.words == "transformer":
        raise TreewiseError(
            "a transformer reads the text as it is, so entities cannot be masked",
            "Set entities to types or flag.",
        )
    if settings.words == "bilstm" and settings.freeze_embeddings and settings.vectors is None:
        raise TreewiseError(
            "freeze_embeddings is set, but there are no pretrained vectors",
            "Name some in vectors, or set it to false.",
        )

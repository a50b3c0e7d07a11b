"""The runs that a suite asks for: each entry of `runs`, along every axis."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, islice, product
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.common.schema import check_known
from treewise.common.tasks import TASKS
from treewise.components.kinds import Loss, TreeSource
from treewise.components.registry import find
from treewise.config.data import Dataset
from treewise.config.formats import FORMATS
from treewise.config.layers import Axes, layered
from treewise.config.params import Experiment, Params, Variant
from treewise.config.run import GIVEN, PARSED, Run
from treewise.config.selection import DEFAULT_VARIANT, FLAT_TWIN, LOCAL_CONTROL, Averaging


@dataclass(frozen=True)
class Wanted:
    """A run, and the row of the tables that it belongs to."""

    dataset: str
    variant: str
    averaging: Averaging
    searched: dict[str, Any]  # the values that set it apart from its rivals on dev
    run: Run


def wanted_runs(params: Params) -> list[Wanted]:
    """The selected suite's runs. Refuses names that are not defined, and runs that cannot be."""
    check_known(params.suite, params.suites, "suite")
    suite = params.suites[params.suite]
    for name in params.only:
        check_known(name, suite, f"dataset of the suite {params.suite}")
    found: dict[str, Wanted] = {}
    for name in (name for name in suite if name in (params.only or suite)):
        try:
            for one in _of_experiment(params, name, suite[name]):
                row = name, one.run.name, one.variant, one.searched, one.run.seed
                if found.setdefault(repr(row), one) != one:
                    cause = f"two different runs of {one.run.name} are both called {one.variant}"
                    raise TreewiseError(cause, "Rename the variant.")
        except TreewiseError as error:
            raise error.at(f"suites.{params.suite}.{name}") from None
    return list(found.values())


def _of_experiment(params: Params, name: str, experiment: Experiment) -> Iterator[Wanted]:
    check_known(name, params.datasets, "dataset")
    _check_dataset(params.datasets[name])
    if DEFAULT_VARIANT in experiment.variants:
        raise TreewiseError(f"{DEFAULT_VARIANT!r} names the headline runs", "Rename the variant.")
    groups = {DEFAULT_VARIANT: experiment, **experiment.variants}
    entries = {v: [entry.removesuffix("+ce") for entry in g.runs] for v, g in groups.items()}
    _check_by_run(experiment, [entry for own in entries.values() for entry in own])
    if len(treatments := experiment.treatments) > 1:
        raise TreewiseError(f"{' and '.join(treatments)} each name a treatment", "Keep one.")
    for variant, treatment in treatments.items():
        check_known(treatment, entries[variant], "entry of runs")
    for variant, group in groups.items():
        if group is not experiment:
            _check_by_run(group, entries[variant])
        for entry in entries[variant]:
            layers = _layers(params, experiment, entry)
            if group is not experiment:
                layers += [{"controls": []}, *_layers(params, group, entry)]
            values, axes = layered(*layers, params.overrides)
            if params.datasets[name].metric == "accuracy":  # it allows a span only one label
                values["one_label"] = True
            is_treatment = entry == treatments.get(variant)
            if is_treatment:
                axes = axes.model_copy(
                    update={"controls": [*axes.controls, FLAT_TWIN, LOCAL_CONTROL]}
                )
            for one in _along_axes(name, params.datasets[name].task, entry, variant, values, axes):
                _check_run(params, one, values)
                yield one
                if is_treatment:
                    yield from _without_tags(one)


def _check_by_run(group: Variant, entries: list[str]) -> None:
    for entry in group.by_run:
        check_known(entry.removesuffix("+ce"), entries, "entry of runs")


def _layers(params: Params, group: Variant, entry: str) -> list[dict[str, Any]]:
    for preset in group.presets:
        check_known(preset, params.presets, "preset")
    own = (layer for key, layer in group.by_run.items() if key.removesuffix("+ce") == entry)
    return [*(params.presets[preset] for preset in group.presets), group.settings, *own]


def _without_tags(one: Wanted) -> Iterator[Wanted]:
    """Tags and arc labels are syntax too, and the twin keeps them. This shows what they add."""
    run = one.run
    if not run.kind.reads_trees():
        raise TreewiseError(f"the treatment {run.name} reads no parsed tree", "Name another.")
    off = {k: v for k, v in {"tag_size": 0, "arc_labels": False}.items() if run.settings.get(k)}
    if run.inputs.trees == FLAT_TWIN and off:
        bare = Run.model_validate(run.model_dump() | {"settings": run.settings | off})
        yield replace(one, variant=f"{one.variant},no-tags", run=bare)


def _along_axes(
    dataset: str, task: str, entry: str, variant: str, values: Mapping[str, Any], axes: Axes
) -> Iterator[Wanted]:
    model, _, loss = entry.partition("+")
    for varied, searched in product(_grid(axes.vary), _grid(axes.search)):
        settings = {**values, **varied, **searched}
        is_treatment = settings.get("trees", PARSED) == PARSED
        # A control is its treatment with other trees, and so differs from it in nothing else.
        for control in [{}, *({"trees": name} for name in axes.controls if is_treatment)]:
            run = Run.of(task, model, loss or "ce", 0, settings | control)
            shown = dict(
                item for item in (varied | control).items() if item in run.settings.items()
            )
            rivalry = {k: searched[k] for k in run.settings if len(axes.search.get(k, ())) > 1}
            for seed, fold in _seeds_and_folds(run, axes.seeds):
                placed = run.model_copy(update={"seed": seed, "fold": fold})
                yield Wanted(dataset, _variant(variant, shown), axes.averaging, rivalry, placed)


def _grid(choices: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(choices, point, strict=True)) for point in product(*choices.values())]


def _variant(name: str, varied: dict[str, Any]) -> str:
    parts, trees = [name] * (name != DEFAULT_VARIANT), varied.get("trees", PARSED)
    parts += [f"{key}={value}" for key, value in varied.items() if key != "trees"]
    return ",".join(parts + [f"{trees}-trees"] * (trees != PARSED)) or DEFAULT_VARIANT


def _seeds_and_folds(run: Run, listed: list[int]) -> list[tuple[int, int | None]]:
    seeds, folds = list(dict.fromkeys(listed)), run.inputs.folds
    seeds += islice(count(max(seeds) + 1), -len(seeds) % (folds or 1))
    dealt = [(seed, folds and turn % folds + 1) for turn, seed in enumerate(seeds)]
    return dealt if run.is_neural else dealt[: folds or 1]


def _check_dataset(dataset: Dataset) -> None:
    check_known(dataset.format, ["control", *FORMATS], "format")
    task = TASKS[dataset.task]
    has_one_label = dataset.metric == "accuracy" and task.head == "probe"
    if (dataset.metric == "span-f1") != task.labels_spans and not has_one_label:
        raise TreewiseError(
            f"the metric {dataset.metric} does not suit the task {dataset.task}",
            "span-f1 is the metric of the span tasks (entity, role, coref, srl), and of no other. "
            "If each of the given spans has one label, accuracy suits them too.",
        )
    if not dataset.synthetic and not (dataset.source and "train" in dataset.splits):
        raise TreewiseError("the dataset has no files", "Give it a source and splits.train.")


def _check_run(params: Params, wanted: Wanted, given: Mapping[str, Any]) -> None:
    run, inputs = wanted.run, wanted.run.inputs
    if "parser" in run.settings:
        check_known(inputs.parser, [GIVEN, *params.parsers], "parser")
    if vectors := run.settings.get("vectors"):
        check_known(vectors, params.vectors, "vectors")
    for split in inputs.limit:
        check_known(split, params.datasets[wanted.dataset].split_names, "split")
    if find(Loss, run.loss).trains_flat_view and run.is_neural and run.kind.structure == "none":
        raise TreewiseError(
            f"the loss {run.loss} compares a flat view with a structured one, and {run.model} has "
            "only the flat one",
            "Train it with ce, or choose a model that reads a tree.",
        )
    if run.loss != "ce" and not run.is_neural:
        raise TreewiseError(f"{run.model} has no choice of loss", f"Leave out {run.loss}.")
    trees = find(TreeSource, given.get("trees", PARSED))
    if trees.name != PARSED and run.is_neural and not run.kind.reads_trees():
        raise TreewiseError(
            f"{run.model} reads no given tree, so {trees.title} would change nothing",
            "Leave it out of this variant.",
        )
    if inputs.entities == "mask" and run.words.reads != "symbols":
        raise TreewiseError(
            "a transformer reads the text as it is, so entities cannot be masked",
            "Set entities to types or flag.",
        )
    if run.settings.get("freeze_embeddings") and not vectors:
        raise TreewiseError(
            "freeze_embeddings is set, but there are no pretrained vectors",
            "Name some in vectors, or set it to false.",
        )

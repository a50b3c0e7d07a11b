"""Refuses datasets and runs that cannot be, before any work is done."""

from collections.abc import Mapping
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.common.schema import check_known
from treewise.common.tasks import TASKS
from treewise.components.kinds import Loss, TreeSource
from treewise.components.registry import find
from treewise.config.data import Dataset
from treewise.config.formats import FORMATS
from treewise.config.params import Params
from treewise.config.run import GIVEN, PARSED, Run


def check_dataset(dataset: Dataset) -> None:
    check_known(dataset.format, ["control", *FORMATS], "format")
    check_metric(dataset.metric, dataset.task)
    if not dataset.synthetic and not (dataset.source and "train" in dataset.splits):
        raise TreewiseError("the dataset has no files", "Give it a source and splits.train.")


def check_metric(metric: str, task: str) -> None:
    if (metric == "span-f1") != TASKS[task].labels_spans and TASKS[task].head != "probe":
        raise TreewiseError(
            f"the metric {metric} does not suit the task {task}",
            "span-f1 is only for the span tasks (entity, role, coref and srl), and srl has no "
            "other. The first three take any metric if each span has one label.",
        )


def check_run(params: Params, dataset: str, run: Run, given: Mapping[str, Any]) -> None:
    if "parser" in run.settings:
        check_known(run.inputs.parser, [GIVEN, *params.parsers], "parser")
    if vectors := run.settings.get("vectors"):
        check_known(vectors, params.vectors, "vectors")
    for split in run.inputs.limit:
        check_known(split, params.datasets[dataset].split_names, "split")
    if find(Loss, run.loss).trains_flat_view and run.is_neural and run.kind.structure == "none":
        raise TreewiseError(
            f"the loss {run.loss} compares a flat view with a structured one, and {run.model} has "
            "only the flat one",
            "Train it with ce, or choose a model that reads a tree.",
        )
    if run.loss != "ce" and not run.is_neural:
        raise TreewiseError(f"{run.model} has no choice of loss", f"Leave out {run.loss}.")
    if run.is_kernel and TASKS[run.task].finds_spans:
        cause = f"kernel labels spans that are given, and in {run.task} they must be found"
        raise TreewiseError(cause, "Choose a network, such as htnn.")
    if run.is_kernel and run.words.reads == "pieces":
        raise TreewiseError("kernel cannot fine-tune", "Choose a network, or leave finetune out.")
    trees = find(TreeSource, given.get("trees", PARSED))
    if trees.name != PARSED and run.is_neural and not run.kind.reads_trees():
        raise TreewiseError(
            f"{run.model} reads no given tree, so {trees.title} would change nothing",
            "Leave it out of this experiment.",
        )
    if run.inputs.entities == "mask" and run.words.reads != "symbols":
        raise TreewiseError(
            "a transformer reads the text as it is, so entities cannot be masked",
            "Set entities to types or flag.",
        )
    if run.inputs.entities == "none" and run.words.reads == "pieces":
        raise TreewiseError(
            "a fine-tuned transformer always reads markers around the entities",
            "Set entities to types or flag.",
        )
    if given.get("freeze_embeddings") and "vectors" in run.settings and not vectors:
        raise TreewiseError(
            "freeze_embeddings is set, but there are no pretrained vectors",
            "Name some in vectors, or set it to false.",
        )

"""The settings that the runs used: the SCH paper's Table 1."""

from collections.abc import Sequence
from typing import Any

from treewise.analysis.systems import System
from treewise.config.selection import Selection
from treewise.papers.quoted import SCH_PAPER, SETTING_NAMES, SETTINGS
from treewise.reporting.labels import data_kind, dataset_title
from treewise.reporting.table import Cell, Number, Row, Table, distinct

_COLUMNS = {
    "transformer": "Transformer",
    "finetune": "Fine-tuned",
    "prune": "Pruned to",
    "arc_labels": "Arc labels",
    "class_weights": "Class weights",
    "embedding_size": "Embedding size",
    "bottleneck": "Bottleneck",
    "hidden_size": "Hidden size",
    "vectors": "Vectors",
    "vector_scale": "Rescaled to",
    "freeze_embeddings": "Fixed",
    "node_size": "Node size",
    "optimizer": "Optimizer",
    "dropout": "Dropout",
    "lr": "Learning rate",
    "epochs": "Epochs",
    "batch_size": "Batch",
    "delta": "Delta",
}
_SHOWN_IF_SET = ("finetune", "arc_labels", "class_weights")


def settings_table(selection: Selection, systems: Sequence[System]) -> Table:
    rows, notes = [], []
    for dataset in distinct(system.dataset for system in systems):
        groups = _grouped([system for system in systems if system.dataset == dataset])
        found = [("all" if len(groups) == 1 else ", ".join(names), row) for names, row in groups]
        if data_kind(selection.datasets[dataset]) == "paper" and dataset in SETTINGS:
            quoted = dict(zip(SETTING_NAMES, SETTINGS[dataset], strict=True))
            found.append(("the paper's, quoted", quoted))
            notes = [f"Quoted settings are from {SCH_PAPER}, Table 1."]
        for models, settings in found:
            row: Row = {"Dataset": dataset_title(selection, dataset), "Models": models}
            rows.append(row | {title: _cell(settings, key) for key, title in _COLUMNS.items()})
    notes.append(
        "Each setting holds for those of the row's models that use it. Hidden size is that of one "
        "direction. A run's run.json has all its settings."
    )
    title = "Settings (as the SCH paper's Table 1)"
    return Table("settings", title, rows, notes, ("md", "csv", "tex"))


def _grouped(systems: list[System]) -> list[tuple[list[str], dict[str, Any]]]:
    """Systems share a row unless they disagree on a setting that both use."""
    groups: list[tuple[list[str], dict[str, Any]]] = []
    for system in (system for system in systems if system.record.curve):
        own = {key: value for key, value in system.record.settings.items() if key in _COLUMNS}
        for names, shared in groups:
            same_words = ("transformer" in own) == ("transformer" in shared)
            if same_words and all(shared.get(key, value) == value for key, value in own.items()):
                names.append(system.title)
                shared |= own
                break
        else:
            groups.append(([system.title], own))
    return groups


def _cell(settings: dict[str, Any], key: str) -> Cell:
    if key in _SHOWN_IF_SET and not settings.get(key):
        return None
    match value := settings.get(key):
        case None:
            return "none" if key == "vectors" and key in settings else None
        case bool():
            return "yes" if value else "no"
        case float():
            return Number(value, "g")
    return value if isinstance(value, int) else str(value)

"""What kind of data a dataset is, and the words that say so wherever it appears."""

from typing import Literal

from treewise.config.selection import Gap, SelectedDataset, Selection
from treewise.corpus import metrics

DataKind = Literal["synthetic", "cut-down", "paper", "stand-in", "other"]

SCORE_TITLES = {
    "precision": "Precision",
    "recall": "Recall",
    "accuracy": "Accuracy",
    "accuracy_tiled": "Accuracy-tiled",
    "matthews": "Matthews",
    "f1": "F1",
    "f1_const": "F1-const",
    "f1_all": "F1-all",
    "f1_tiled": "F1-tiled",
}


def score_title(metric: str) -> str:
    return SCORE_TITLES[metrics.headline(metric)]


def metric_name(metric: str) -> str:
    """More exact than `score_title`, as in `macro-F1`."""
    return metrics.TITLES[metric].partition(" (")[0]


def data_kind(dataset: SelectedDataset) -> DataKind:
    if dataset.settings.synthetic:
        return "synthetic"
    if dataset.limit:
        return "cut-down"
    if dataset.settings.paper:
        return "paper"
    return "stand-in" if dataset.settings.stands_in_for else "other"


def plain_title(selection: Selection, name: str) -> str:
    """A title that two datasets share would merge their columns, so they go by their names."""
    title = selection.datasets[name].settings.title
    sharing = {other.name for other in selection.datasets.values() if other.settings.title == title}
    return title if title and len(sharing) == 1 else selection.datasets[name].name


def dataset_title(selection: Selection, name: str, split: str = "test") -> str:
    """As in `SemEval (stand-in, cut down)`."""
    dataset = selection.datasets[name]
    settings = dataset.settings
    flags = {
        "synthetic": settings.synthetic,
        "stand-in": settings.stands_in_for,
        "cut down": dataset.limit,
    }
    title = plain_title(selection, name) + ("" if split == "test" else f", {split}")
    labels = [label for label, holds in flags.items() if holds and label not in title.lower()]
    if (
        dataset.limit
        and sum(other.name == dataset.name for other in selection.datasets.values()) > 1
    ):
        labels.append(_sizes(dataset))
    if dataset.folds:
        labels.append(f"{dataset.folds} folds")
    return f"{title} ({', '.join(labels)})" if labels else title


def _sizes(dataset: SelectedDataset) -> str:
    return ", ".join(f"{size:,} {split}" for split, size in dataset.limit.items())


def data_note(selection: Selection, name: str) -> str:
    """The labels of `dataset_title`, spelt out; empty if it has none."""
    dataset, facts = selection.datasets[name], []
    if dataset.settings.synthetic:
        facts.append("is synthetic, and says nothing of real text")
    if corpus := dataset.settings.stands_in_for:
        facts.append(f"stands in for {corpus}, whose scores these are not")
    if dataset.limit:
        facts.append(f"is cut down to {_sizes(dataset)} examples")
    if dataset.folds:
        keeps_dev = "dev" in dataset.settings.splits and not dataset.settings.split_ids
        pooled = "" if keeps_dev else " of all its splits"
        facts.append(f"is cross-validated in {dataset.folds} folds{pooled}")
    return f"{plain_title(selection, name)} {', and '.join(facts)}." if facts else ""


def gap_note(gap: Gap) -> str:
    return f"Not run: {gap.dataset}: {gap.cause.rstrip('.')}. {gap.remedy}".rstrip()

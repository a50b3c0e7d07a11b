"""What kind of data a dataset is, and the words that say so wherever it appears."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from treewise.config.selection import Gap, SelectedDataset, Selection
from treewise.reporting.quoted import QUOTED, Quoted, quoted_for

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
    labels += [f"{dataset.folds} folds"] * bool(dataset.folds)
    return f"{title} ({', '.join(labels)})" if labels else title


def _sizes(dataset: SelectedDataset) -> str:
    return ", ".join(f"{size:,} {split}" for split, size in dataset.limit.items())


class DataFact(NamedTuple):
    of_one: str  # follows the dataset's title
    of_several: str  # heads a list of titles
    detail: str = ""  # follows the title in that list


def data_facts(dataset: SelectedDataset) -> Iterator[DataFact]:
    """The labels of `dataset_title`, spelt out."""
    if dataset.settings.synthetic:
        yield DataFact(
            "is synthetic, and says nothing of real text",
            "These are synthetic, and say nothing of real text",
        )
    if corpus := dataset.settings.stands_in_for:
        yield DataFact(
            f"stands in for {corpus}, whose scores these are not",
            "These stand in for other corpora, whose scores these are not",
            f" for {corpus}",
        )
    if dataset.limit:
        size = f" to {_sizes(dataset)} examples"
        yield DataFact(f"is cut down{size}", "These are cut down", size)
    if dataset.folds:
        yield DataFact(
            f"is cross-validated in {dataset.folds} folds of all its splits",
            f"These are cross-validated in {dataset.folds} folds of all their splits",
        )


def data_note(selection: Selection, name: str, said: Collection[str] = ()) -> str:
    """Its facts, but those under the headings `said`; empty if it has none."""
    facts = [f.of_one for f in data_facts(selection.datasets[name]) if f.of_several not in said]
    return f"{plain_title(selection, name)} {', and '.join(facts)}." if facts else ""


def paper_figures(selection: Selection, name: str, split: str) -> Quoted | None:
    """A paper's figures, only if these runs used its data, whole and as it split them."""
    dataset = selection.datasets[name]
    return (
        quoted_for(dataset.name, split)
        if data_kind(dataset) == "paper" and not dataset.folds
        else None
    )


def gap_note(gap: Gap) -> str:
    return f"Not run: {gap.dataset}: {gap.cause.rstrip('.')}. {gap.remedy}".rstrip()


def gap_notes(selection: Selection, *tasks: str) -> list[str]:
    """The gaps that may belong in a table of these tasks: all but those known to be of others."""
    known = {quoted.dataset: quoted.task for quoted in QUOTED}
    known |= {name: dataset.settings.task for name, dataset in selection.datasets.items()}
    return [gap_note(gap) for gap in selection.gaps if known.get(gap.dataset) in (None, *tasks)]

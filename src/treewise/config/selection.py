"""What a suite selected: all that tables and figures need to know of its datasets and runs."""

from typing import Literal

from treewise.config.data import Dataset
from treewise.config.schema import Schema

Averaging = Literal["best", "weights", "posteriors"]
DEFAULT_VARIANT = "default"


class SelectedRun(Schema):
    dataset: str
    model: str
    loss: str
    variant: str
    seed: int
    delta: float | None
    """None unless the loss is `sch`. Runs that differ in nothing else are a sweep."""
    random_trees: bool
    averaging: Averaging
    """The averaging that headline rows show."""
    folder: str
    analysis: str | None = None
    """The folder of its saliency and induced trees, if it is analysed."""


class SelectedDataset(Schema):
    settings: Dataset
    examples: str
    """The folder of its examples."""
    limit: dict[str, int]
    """The size to which each split was cut down, if any was."""


class Gap(Schema):
    """A dataset that could not be had."""

    dataset: str
    cause: str
    remedy: str


class Selection(Schema):
    suite: str
    datasets: dict[str, SelectedDataset]
    runs: list[SelectedRun]
    gaps: list[Gap]

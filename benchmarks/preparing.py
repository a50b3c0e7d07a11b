"""Makes all that one run of the `open` suite needs, in the project's folder."""

from pathlib import Path
from typing import Any

from treewise.config.loading import load_params
from treewise.steps.runner import prepare
from treewise.steps.suite import Suite
from treewise.steps.train import Training


def suite_of(dataset: str, run: str, overrides: dict[str, Any]) -> Suite:
    """With the settings of the dataset's first experiment."""
    params = load_params(Path(), {"suite": "open", "overrides": overrides | {"seeds": [1]}})
    experiment = params.suites["open"][dataset].model_copy(update={"runs": [run]})
    return Suite(params.model_copy(update={"suites": {"open": {dataset: experiment}}}))


def prepared(dataset: str, run: str, overrides: dict[str, Any]) -> Training:
    [training] = prepare(suite_of(dataset, run, overrides))
    return training

"""A job is one call of a step: the files that it takes, the settings it is given, its output."""

import gc
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from treewise.common.messages import plain_errors, show_progress
from treewise.components.registry import include

log = logging.getLogger(__name__)
Files = str | list[str]  # an empty list stands for an input that the job does without


@dataclass(frozen=True)
class Job:
    step: str  # "module.function" in treewise.pipeline; the function is named as its rule
    label: str  # what its messages begin with
    output: str  # the file whose presence says that it is done
    inputs: dict[str, Files] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)

    @property
    def rule(self) -> str:
        return self.step.partition(".")[2]

    @property
    def folder(self) -> str:
        return str(Path(self.output).parent)

    @property
    def name(self) -> str:
        """Its folder's, which ends in its identity."""
        return Path(self.output).parent.name

    @property
    def needs(self) -> list[str]:
        return [path for files in self.inputs.values() for path in listed(files)]

    @property
    def finetunes(self) -> bool:
        return self.rule == "train" and bool(self.params["wanted"].run.settings.get("finetune"))

    def run(self) -> None:
        module = import_module(f"treewise.pipeline.{self.step.partition('.')[0]}")
        getattr(module, self.rule)(Path(self.output), **_paths(self.inputs), **self.params)


def output_of(job: Job | None) -> Files:
    return job.output if job else []


def listed(files: Files) -> list[str]:
    return [files] if isinstance(files, str) else list(files)


def _paths(inputs: Mapping[str, Files]) -> dict[str, Any]:
    return {
        name: Path(files) if isinstance(files, str) else [*map(Path, files)] or None
        for name, files in inputs.items()
    }


def make(output: str, jobs: Mapping[str, Job]) -> None:
    """In this process, with all that it needs, unless it exists."""
    if not Path(output).exists():
        for needed in jobs[output].needs:
            make(needed, jobs)
        log.info("[%s]", jobs[output].label)
        jobs[output].run()


@contextmanager
def as_rule(snakemake: Any) -> Iterator[dict[str, Any]]:
    """For a rule's script: its inputs and params as arguments, with logging and plain errors."""
    # Importing torch and MLflow makes millions of objects. Searching them for cycles, time and
    # again and once more on exit, would take seconds of every job.
    gc.set_threshold(200_000)
    params = dict(snakemake.params.items())
    label = params.pop("label", snakemake.rule)
    with plain_errors(f"{label}: "):
        show_progress(f"[{label}] ", Path(snakemake.log[0]))
        for place in params.pop("components", ()):
            include(place)
        yield _paths(dict(snakemake.input.items())) | params
    gc.freeze()

"""The selected suite of the project in the working folder, as the Snakefile sees it.

Nothing here imports a numerical library or, before a job starts, writes a file.
"""

import json
import os
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from treewise.common.files import exclusive, files_sha256, write_json
from treewise.common.messages import plain_errors
from treewise.config.identity import digest
from treewise.config.loading import load_params
from treewise.config.selection import Selection
from treewise.pipeline.jobs import Job
from treewise.pipeline.memory import job_memory_mb
from treewise.pipeline.memory import machine_memory_mb as machine_memory_mb  # for the Snakefile
from treewise.pipeline.plan import SCRATCH, Plan

FORMAT_VERSION = 1
TABLES, FIGURES, REFERENCE = "results/tables", "results/figures", Path("results/reference")
PAGE = "results/index.html"
NO_HEADLINE = "TREEWISE_NO_HEADLINE"  # set by the commands, which print it themselves
_PACKAGE = Path(__file__).parents[1]
_STAMP = ".identity.json"


class Suite:
    def __init__(self, overrides: Mapping[str, Any]) -> None:
        with plain_errors():
            self.plan = Plan(load_params(Path("params.yaml"), overrides))
        self.params = self.plan.params

    @cached_property
    def selection(self) -> Selection:
        """Known once the sources are here."""
        with plain_errors():
            return self.plan.resolve()

    def job(self, output: str) -> Job:
        if output not in self.plan.jobs:
            _ = self.selection  # plans the jobs that follow the downloads
        if output not in self.plan.jobs:
            # Once jobs are running, Snakemake would swallow the message of `sys.exit`.
            print(f"error: {output} is no part of the suite {self.params.suite}.", file=sys.stderr)
            sys.exit(1)
        return self.plan.jobs[output]

    def claim(self) -> None:
        """Unlike Snakemake's lock, this one goes with its process, however that ends."""
        with plain_errors():
            self._lock = exclusive(Path(SCRATCH, "workflow.lock"), "copy of the workflow")

    def runs(self) -> list[str]:
        return [f"{run.folder}/finished" for run in self.selection.runs]

    def analyses(self) -> list[str]:
        return [output for run in self.selection.runs for output in run.analyses]

    def corpora(self) -> list[str]:
        """The examples and the parses that tables and the page show."""
        parses = {f"{run.parses}/features.json" for run in self.selection.runs if run.parses}
        datasets = self.selection.datasets.values()
        return sorted(parses | {f"{dataset.examples}/corpus.json" for dataset in datasets})

    def prepared(self) -> list[str]:
        """All that the runs and analyses which are still to be made will read."""
        waiting = (path for path in (*self.runs(), *self.analyses()) if not Path(path).exists())
        needed = {path for output in waiting for path in self.job(output).needs}
        return sorted(needed.difference(self.runs()).union(self.corpora()))

    def write_stages(self) -> None:
        """What each of DVC's stages has to make. It runs again only if its list changes."""
        made = [*self.runs(), *self.analyses()]
        read = sorted({path for output in made for path in self.job(output).needs} - {*made})
        shown = [_identity("figures", self.selection, [])]
        for stage, names in {"prepare": read, "train": made, "report": shown}.items():
            write_json(Path("results/plan", f"{stage}.json"), {"makes": names}, FORMAT_VERSION)
        for folder in ("sources", "examples", "parsers", "parsed", "features", "states"):
            Path("results/data", folder).mkdir(parents=True, exist_ok=True)  # DVC wants each

    def memory_mb(self, job: Job, base: int, attempt: int) -> int:
        return job_memory_mb(job, base, attempt)

    def is_current(self, output: str) -> bool:
        """Tables and figures have fixed paths, so their identity is in a file beside them."""
        stamped = Path(output, _STAMP)
        needed = [str(stamped), *self.runs(), *self.analyses(), *[PAGE] * (output == TABLES)]
        if not all(Path(path).exists() for path in needed):
            return False
        with plain_errors():
            identity = _identity(Path(output).name, self.selection, _scores(self.selection))
        return identity in stamped.read_text(encoding="utf-8")

    def show_headline(self) -> None:
        if NO_HEADLINE not in os.environ and "selection" in vars(self) and self.is_current(TABLES):
            headline = Path(TABLES, "headline.txt").read_text(encoding="utf-8")
            where = f"The answers: {PAGE}    All tables: {TABLES}    Runs: mlflow ui"
            print(f"\n{headline}\n{where}", file=sys.stderr)


def stamp(folder: Path, kind: str, selection: Selection) -> str:
    identity = _identity(kind, selection, _scores(selection))
    write_json(folder / _STAMP, {"identity": identity}, FORMAT_VERSION)
    return identity


def _scores(selection: Selection) -> list[Any]:
    """A run that is trained again keeps its name, and on another machine not its scores."""
    records = (Path(run.folder, "run.json") for run in selection.runs)
    return [json.loads(path.read_bytes())["scores"] for path in records]


def _identity(kind: str, selection: Selection, scores: list[Any]) -> str:
    files = [path for name in ("analysis", "reporting") for path in (_PACKAGE / name).rglob("*.*")]
    code = [
        f for f in files if f.suffix != ".pyc" and (kind == "figures" or f.parent.name != "figures")
    ]
    return digest(
        [selection, scores, files_sha256(_PACKAGE, [*code, _PACKAGE / "corpus/metrics.py"])]
    )

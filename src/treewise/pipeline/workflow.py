"""All that the Snakefile knows. It imports no numerical library, so that it starts at once."""

import atexit
import os
import sys
import uuid
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

import treewise
from treewise.config.identity import digest
from treewise.config.loading import load_params
from treewise.config.selection import Selection
from treewise.corpus.sources import supplied_sha256
from treewise.errors import TreewiseError
from treewise.files import files_sha256, write_text
from treewise.pipeline.jobs import (
    REFERENCE,
    SCRATCH,
    DownloadJob,
    FiguresJob,
    Job,
    ParseJob,
    ReferenceJob,
    SelectionJob,
    TablesJob,
    TrackJob,
)
from treewise.pipeline.plan import Plan
from treewise.pipeline.receipts import Receipt
from treewise.pipeline.running import plain_errors
from treewise.pipeline.stamps import is_stamped

_PACKAGE = Path(treewise.__file__).parent
_UNPACKED_FACTOR = 100  # Python objects, over their gzipped JSON
TABLES = "results/tables"
FIGURES = "results/figures"
TRACK = f"{SCRATCH}/tracked"
PUBLISHED = f"{SCRATCH}/published"
TRAINED = f"{SCRATCH}/trained"
NO_HEADLINE = "TREEWISE_NO_HEADLINE"  # set by `treewise compare`, which prints it itself


class Project:
    """The working folder's jobs, looked up by the output that Snakemake wants."""

    def __init__(self, overrides: Mapping[str, Any], is_main: bool) -> None:
        self._is_main = is_main
        self._handed_over: set[str] = set()
        self.requests: dict[str, list[str]] = {}
        with plain_errors():
            self.plan = Plan(load_params(Path("params.yaml"), overrides))
            self.receipts = [job.output for job in self.plan.downloads]
            if is_main:
                self._claim()
                for job in self.plan.downloads:
                    _drop_outdated_receipt(job)
                self._request_outdated()
                atexit.register(self._show_headline)

    def _claim(self) -> None:
        """Unlike Snakemake's lock, this one goes with its process, however that ends."""
        self._lock = FileLock(Path(SCRATCH, "workflow.lock"), timeout=0)
        try:
            self._lock.acquire()
        except Timeout:
            raise TreewiseError(
                "another copy of the workflow is running in this folder",
                "Wait for it to end, or stop it, and run this command again.",
            ) from None

    @property
    def resolvable(self) -> bool:
        return all(Path(receipt).exists() for receipt in self.receipts)

    @cached_property
    def selection(self) -> Selection:
        with plain_errors():
            return self.plan.resolve()

    @cached_property
    def _presenting(self) -> dict[str, SelectionJob]:
        def planned(
            kind: type[SelectionJob], output: str, code: list[Path], **own: Any
        ) -> SelectionJob:
            return kind(
                label=Path(output).name,
                output=output,
                inputs=[],
                selection=self.selection,
                identity=digest([self.selection, files_sha256(_PACKAGE, code)]),
                tracking_uri=self.plan.params.tracking.uri,
                **own,
            )

        code = [_PACKAGE / "metrics.py", *_sources("analysis"), *_sources("reporting")]
        figure_code = _sources("reporting/figures")
        jobs = [
            planned(TablesJob, TABLES, [path for path in code if path not in figure_code]),
            planned(FiguresJob, FIGURES, code),
            planned(TrackJob, TRACK, []),
            planned(ReferenceJob, PUBLISHED, [], features=self.plan.parses_of_analyses()),
        ]
        return {job.output: job for job in jobs}

    def inputs(self, output: str) -> list[str]:
        """A job's inputs. Snakemake asks before running it, so this also hands it over."""
        if output not in self.plan.jobs and self.resolvable:
            self._runs()
        if output not in self.plan.jobs:
            # Once jobs are running, Snakemake would swallow the message of `sys.exit`.
            suite = self.plan.params.suite
            print(f"error: {output} is no part of the suite {suite}.", file=sys.stderr)
            sys.exit(1)
        self._hand_over(self.plan.jobs[output])
        return self.plan.jobs[output].inputs

    def presented(self) -> list[str]:
        """The runs that tables and figures show; their jobs are handed over now."""
        for job in self._presenting.values():
            self._hand_over(job)
        return self.finished()

    def published(self) -> list[str]:
        """The reference trains nothing, but it reads its runs beside their corpora."""
        from treewise.reporting.reference.store import publishable

        self._hand_over(self._presenting[PUBLISHED])
        runs, parses = publishable(self.selection, REFERENCE), self.plan.parses_of_analyses()
        corpora = {f"{self.selection.datasets[run.dataset].examples}/corpus.json" for run in runs}
        features = {
            f"{parses[run.analysis]}/features.json" for run in runs if run.analysis in parses
        }
        return sorted(corpora | features)

    def _hand_over(self, job: Job) -> None:
        if self._is_main and job.output not in self._handed_over:
            self._handed_over.add(job.output)
            with plain_errors():
                job.save()

    def memory_mb(self, output: str, base: int, attempt: int) -> int:
        """A rough need: the libraries' `base`, plus a multiple of the packed corpus's size."""
        job = self.plan.jobs[output]
        if isinstance(job, ParseJob) and job.parser.kind == "corenlp":
            base = 7000 if job.language == "zh" else 4000
        folders = {Path(path).parent for path in job.inputs}
        packed = sum(file.stat().st_size for f in folders for file in f.glob("*.jsonl.gz"))
        return (base + _UNPACKED_FACTOR * packed // 2**20) * attempt

    def _runs(self) -> list[str]:
        return [f"{run.folder}/finished" for run in self.selection.runs]

    def finished(self) -> list[str]:
        """The runs and their analyses."""
        analyses = (run.analysis for run in self.selection.runs if run.analysis)
        return [*self._runs(), *(f"{folder}/analysis.json" for folder in analyses)]

    def prepared(self) -> list[str]:
        return sorted({path for run in self._runs() for path in self.inputs(run)})

    def _is_current(self, output: str) -> bool:
        return (
            self.resolvable
            and is_stamped(Path(output), self._presenting[output].identity)
            and all(Path(path).exists() for path in self.finished())
        )

    def _request_outdated(self) -> None:
        """Snakemake cannot see settings or imported code. A new input file makes it rerun."""
        for marker in (TRAINED, TRACK, PUBLISHED):  # these targets are made whenever asked for
            Path(marker).unlink(missing_ok=True)
        for output in (TABLES, FIGURES):
            if not self._is_current(output):
                request = Path(SCRATCH, "requests", Path(output).name)
                write_text(request, uuid.uuid4().hex)
                self.requests[output] = [str(request)]

    def _show_headline(self) -> None:
        if NO_HEADLINE not in os.environ and self._is_current(TABLES):
            headline = Path(TABLES, "headline.txt").read_text(encoding="utf-8")
            print(
                f"\n{headline}\nAll tables: {TABLES}/README.md    Runs: mlflow ui", file=sys.stderr
            )


def machine_memory_mb() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2**20


def _sources(package: str) -> list[Path]:
    files = (_PACKAGE / package).rglob("*")
    return [path for path in files if path.is_file() and path.suffix != ".pyc"]


def _drop_outdated_receipt(job: DownloadJob) -> None:
    """What could not be had is tried again, and supplied files that changed are read again."""
    path = Path(job.output)
    if not path.exists():
        return
    receipt, source = Receipt.load(path), job.sources[0]
    supplied = supplied_sha256(source) if source.folder else None
    # Supplied files that are gone leave their receipt, so that pulled results stay usable.
    if not receipt.sha256 or supplied not in (None, receipt.sha256):
        path.unlink()

"""Serves the Snakefile of release 1, of which projects hold copies. Its rules know no more than
their outputs, so each job plans again, in `__main__`, and makes what they have no rule for."""

import atexit
import json
import os
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treewise.common.files import write_text
from treewise.common.messages import plain_errors
from treewise.pipeline.fetching import is_outdated
from treewise.pipeline.plan import SCRATCH
from treewise.pipeline.suite import FIGURES, TABLES, Suite, machine_memory_mb

__all__ = ["FIGURES", "PUBLISHED", "TABLES", "TRACK", "TRAINED", "Project", "machine_memory_mb"]
TRACK, PUBLISHED, TRAINED = (f"{SCRATCH}/{name}" for name in ("tracked", "published", "trained"))
CONFIG = "TREEWISE_CONFIG"


class Project:
    def __init__(self, overrides: Mapping[str, Any], is_main: bool) -> None:
        os.environ[CONFIG] = json.dumps(overrides)
        self._suite = suite = Suite(overrides)
        self.receipts = [job.output for job in suite.plan.downloads]
        self.requests: dict[str, list[str]] = {}
        if is_main:
            suite.claim()
            outdated = [job.output for job in suite.plan.downloads if is_outdated(job)]
            for path in (*outdated, TRAINED, TRACK, PUBLISHED):
                Path(path).unlink(missing_ok=True)
            for output in (TABLES, FIGURES):  # a new input file makes Snakemake rerun a rule
                if outdated or not self._resolved().is_current(output):
                    write_text(request := Path(SCRATCH, "requests", output), uuid.uuid4().hex)
                    self.requests[output] = [str(request)]
            atexit.register(suite.show_headline)

    @property
    def resolvable(self) -> bool:
        return all(Path(receipt).exists() for receipt in self.receipts)

    def _resolved(self) -> Suite:
        if "selection" not in vars(self._suite):
            with plain_errors():
                for job in filter(is_outdated, self._suite.plan.transformers()):
                    job.run()
        return self._suite

    def inputs(self, output: str) -> list[str]:
        if output in self.receipts or Path(output).exists():
            return []
        return [path for path in self._resolved().job(output).needs if "/parsed/" not in path]

    def memory_mb(self, output: str, base: int, attempt: int) -> int:
        return self._suite.memory_mb(self._suite.job(output), base, attempt)

    def prepared(self) -> list[str]:
        return self._resolved().prepared()

    def presented(self) -> list[str]:
        return [*self._resolved().runs(), *(a for a in self._suite.analyses() if "/analysis-" in a)]

    def published(self) -> list[str]:
        return []

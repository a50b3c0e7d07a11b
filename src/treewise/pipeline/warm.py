"""Runs a step in a fork of one process that has imported torch and MLflow already.

Importing them takes longer than a small run. A fork starts at once, and shares nothing with the
jobs before or beside it.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from multiprocessing.connection import wait
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from treewise.config.params import Params
from treewise.pipeline.forked import PRELOAD, call
from treewise.pipeline.patches import TOLD_STATUSES, JobFailedError, patch_snakemake
from treewise.tracking import MLFLOW_DEFAULTS

_FORKS = multiprocessing.get_context("forkserver")
# Starting a process polls all the others. Of two threads that poll one at once, the second finds
# its exit status gone, and takes that for a failure.
_POLLING = threading.Lock()
_LAST_STEPS = "treewise.pipeline.reporting:"


def prepare(params: Params, has_many_jobs: bool = True) -> None:
    """Say what to import, should a job come. A cluster's job is alone, and imports for itself."""
    patch_snakemake()
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    os.environ |= MLFLOW_DEFAULTS | dict(os.environ)
    mlflow = ["mlflow"] if params.tracking.uri else []
    spacy = ["spacy"] if any(vectors.spacy for vectors in params.vectors.values()) else []
    os.environ[PRELOAD] = " ".join([*mlflow, *spacy])
    _FORKS.set_forkserver_preload(["treewise.pipeline.warming"] * has_many_jobs)
    # A fork would run Snakemake's main script again, unless that is a package's `__main__`.
    sys.modules["__main__"].__spec__ = ModuleSpec("snakemake.__main__", None)


def warm(
    step: str,
    output: Sequence[str],
    input: Mapping[str, Any],
    params: Mapping[str, Any],
    log: Sequence[str],
    environment: Mapping[str, str] | None = None,
) -> None:
    """Call `module:function` with a rule's output, and its inputs and params by name."""
    files = {k: str(v) if isinstance(v, str) else [*map(str, v)] for k, v in input.items()}
    rule = SimpleNamespace(rule=step, input=files, params=dict(params.items()), log=[str(log[0])])
    arguments = step, Path(output[0]), rule, dict(environment or {})
    process = _FORKS.Process(target=call, args=arguments)
    with _POLLING:
        if step.startswith(_LAST_STEPS):  # if nothing was trained before, torch is never needed
            _FORKS.set_forkserver_preload([])
        process.start()
    wait([process.sentinel])
    with _POLLING:
        process.join()
    if (status := process.exitcode or 0) not in TOLD_STATUSES:
        cause = (
            f"it was ended by signal {-status}" if status < 0 else f"it ended with status {status}"
        )
        cause += ", perhaps for want of memory" * (status == -signal.SIGKILL)
        label = rule.params.get("label", step)
        print(f"error: {label}: {cause}. The same command carries on.", file=sys.stderr)
    if status:
        raise JobFailedError

"""Runs a step in a fork of one process that has imported torch and MLflow already.

Importing them takes longer than a small run. A fork starts at once, and shares nothing with the
jobs before or beside it.
"""

import multiprocessing
import os
import pkgutil
import threading
from collections.abc import Mapping, Sequence
from multiprocessing.connection import wait
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from snakemake.exceptions import WorkflowError

from treewise.config.params import Params
from treewise.pipeline.jobs import as_rule
from treewise.tracking import MLFLOW_DEFAULTS

_FORKS = multiprocessing.get_context("forkserver")
# Starting a process polls all the others. Of two threads that poll one at once, the second finds
# its exit status gone, and takes that for a failure.
_POLLING = threading.Lock()
# A fork imports its parent's main module, and torch its compiler at an optimiser's first step.
_ALWAYS = ["snakemake.cli", "torch._dynamo", "treewise.pipeline.training", __name__]


def prepare(params: Params) -> None:
    """Say what to import, should a job come."""
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    os.environ |= MLFLOW_DEFAULTS | dict(os.environ)
    mlflow = ["mlflow.store.tracking.sqlalchemy_store"] if params.tracking.uri else []
    spacy = ["spacy"] if any(vectors.spacy for vectors in params.vectors.values()) else []
    _FORKS.set_forkserver_preload([*_ALWAYS, *mlflow, *spacy])


def warm(
    step: str,
    output: Sequence[str],
    input: Mapping[str, Any],
    params: Mapping[str, Any],
    log: Sequence[str],
) -> None:
    """Call `module:function` with a rule's output, and its inputs and params by name."""
    files = {k: str(v) if isinstance(v, str) else [*map(str, v)] for k, v in input.items()}
    rule = SimpleNamespace(rule=step, input=files, params=dict(params.items()), log=[str(log[0])])
    process = _FORKS.Process(target=_call, args=(step, Path(output[0]), rule))
    with _POLLING:
        process.start()
    wait([process.sentinel])
    with _POLLING:
        process.join()
    if process.exitcode:
        raise WorkflowError(f"{step} ended with status {process.exitcode}; see {log[0]}")


def _call(step: str, output: Path, rule: SimpleNamespace) -> None:
    threading.Thread(target=_end_with_snakemake, daemon=True).start()
    with as_rule(rule) as arguments:
        pkgutil.resolve_name(step)(output, **arguments)


def _end_with_snakemake() -> None:
    """Its lock goes with it, and the next call would find this job still writing."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)

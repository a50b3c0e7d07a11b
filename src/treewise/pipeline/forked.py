"""What a fork of the warm process does. Unlike `warm.py`, this needs nothing of Snakemake."""

import multiprocessing
import os
import pkgutil
import threading
from pathlib import Path
from types import SimpleNamespace

from treewise.pipeline.jobs import as_rule

PRELOAD = "TREEWISE_PRELOAD"  # the libraries that the warm process imports besides torch


def call(step: str, output: Path, rule: SimpleNamespace, environment: dict[str, str]) -> None:
    os.environ |= environment
    threading.Thread(target=_end_with_snakemake, daemon=True).start()
    with as_rule(rule) as arguments:
        pkgutil.resolve_name(step)(output, **arguments)


def _end_with_snakemake() -> None:
    """Its lock goes with it, and the next call would find this job still writing."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)

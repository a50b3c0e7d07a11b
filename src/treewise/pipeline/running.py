"""Carries out a job, and tells its failure in the user's terms."""

import errno
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from treewise.errors import TreewiseError
from treewise.pipeline.jobs import Job


def execute(job: Job) -> None:
    module, function = job.function.split(":")
    getattr(import_module(f"treewise.pipeline.{module}"), function)(job)


def use_one_thread() -> None:
    """Call before NumPy or torch is imported. Jobs run side by side, one on each core."""
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[name] = "1"
    os.environ["TOKENIZERS_PARALLELISM"] = "false"


def show_progress(prefix: str = "") -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(prefix)s%(message)s", defaults={"prefix": prefix}))
    log = logging.getLogger("treewise")
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)


@contextmanager
def plain_errors(prefix: str = "") -> Iterator[None]:
    """Exit with a message, not a traceback, on what a user can mend."""
    try:
        yield
    except TreewiseError as error:
        sys.exit(f"error: {prefix}{error}")
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some space" if full else "Mend that"
        sys.exit(f"error: {prefix}{error}. {remedy} and run the same command; it carries on.")
    except KeyboardInterrupt:
        print(f"{prefix}interrupted; the same command carries on.", file=sys.stderr)
        sys.exit(130)

"""Mends faults of Snakemake and its SLURM plugin from outside. tests/workflow checks them."""

import logging
import multiprocessing
import os
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.exceptions import SpawnedJobError
from snakemake.script import PythonScript
from snakemake_interface_executor_plugins import utils as commands

TOLD_STATUSES = (0, 1, 130)  # success; an error or an interruption, of which the job has told


class JobFailedError(SpawnedJobError):
    """The job has said why. Snakemake would print the lines of a traceback, if there were one."""

    __traceback__ = property(lambda self: None, lambda self, value: None)


@cache
def patch_snakemake() -> None:
    logging.raiseExceptions = False  # on a full disk, each line of its log would give a traceback
    _quote_paths()
    _quieten_failed_scripts()


def _quote_paths() -> None:
    """Snakemake gives the shell Python's path bare, and quotes other strings as Python does."""
    python = Path(sys.executable)
    if shlex.quote(str(python)) != str(python):
        multiprocessing.set_executable(str(python))  # which does not search PATH
        os.environ["PATH"] = f"{python.parent}{os.pathsep}{os.environ.get('PATH', '')}"
        sys.executable = python.name
    formatted = commands.format_cli_value

    def format_cli_value(value: Any, quote: bool = False, base64_encode: bool = False) -> str:
        if quote and not base64_encode and isinstance(value, str) and value.startswith("/"):
            return shlex.quote(value)
        return str(formatted(value, quote, base64_encode))

    commands.format_cli_value = format_cli_value


def _quieten_failed_scripts() -> None:
    execute = PythonScript.execute_script

    def execute_script(*arguments: Any, **options: Any) -> None:
        try:
            execute(*arguments, **options)
        except subprocess.CalledProcessError as error:
            if error.returncode in TOLD_STATUSES:
                raise JobFailedError from None
            raise

    PythonScript.execute_script = execute_script


def patch_scheduler(workflow: Any) -> None:
    """For when jobs are about to start."""
    # With a limit on the rate, every job that ends adds a round of scheduling to every later
    # second. The default limit, 100 jobs a second, is never reached.
    limit = workflow.scheduler.job_rate_limiter
    if limit and limit.max_jobs >= 100 * limit.timespan:
        workflow.scheduler.job_rate_limiter = None
    if workflow.executor_plugin.name == "slurm":
        import snakemake_executor_plugin_slurm as plugin

        plugin.Executor.print_job_error = _name_the_logs
        _requeue_preempted_jobs(plugin)


def _name_the_logs(_: Any, submitted: Any, message: str | None = None, **details: Any) -> None:
    """A cluster's job cannot tell of its failure here, and the profile's `quiet` hides it."""
    logs = [*submitted.job.log, *filter(None, details.get("aux_logs") or ())]
    said = message or f"a job of the rule {submitted.job.name} failed."
    print(f"{said} See {' and '.join(map(str, logs))}", file=sys.stderr)


def _requeue_preempted_jobs(plugin: Any) -> None:
    """The plugin waits for SLURM to do so: for ever, on a cluster that cancels them instead."""
    query = plugin.query_job_status

    async def query_job_status(*arguments: Any) -> tuple[dict[str, str] | None, float | None]:
        states, seconds = await query(*arguments)
        for job, state in (states or {}).items():
            if state == "PREEMPTED":
                asked = subprocess.run(["scontrol", "requeue", job], capture_output=True, text=True)
                is_queued = not asked.returncode or "pending" in asked.stderr
                states[job] = "PENDING" if is_queued else "CANCELLED"  # which Snakemake retries
        return states, seconds

    plugin.query_job_status = query_job_status

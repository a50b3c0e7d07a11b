import shlex
import sys

from treewise.pipeline.workflow import (
    FIGURES,
    PUBLISHED,
    TABLES,
    TRACK,
    TRAINED,
    Project,
    machine_memory_mb,
)

project = Project(config, workflow.is_main_process)

RUN_JOB = shlex.quote(sys.executable) + " -m treewise.pipeline {output[0]:q} 2>&1 | tee {log:q}"

# Unless the user sets a bound, all jobs together get 80% of this machine's memory.
if workflow.is_main_process and workflow.global_resources.get("mem_mb").value is None:
    workflow.register_resource("mem_mb", machine_memory_mb() * 4 // 5)


wildcard_constraints:
    name=r"[^/]+",
    dataset=r"[^/]+",
    shard=r"\d+",


def inputs_of(output):
    """Time stamps say nothing here, and DVC does not keep them: every input counts as old."""

    def inputs(wildcards):
        wanted = output.format(**wildcards)
        if wanted not in project.receipts and not project.resolvable:
            await_downloads()  # the user named a target, such as one run, in a fresh clone
        return ancient(project.inputs(wanted))

    return inputs


def memory_of(output, base):
    return lambda wildcards, attempt: project.memory_mb(output.format(**wildcards), base, attempt)


def await_downloads():
    """Identities follow from the sources' content, so the rest is planned once they are here."""
    for receipt in project.receipts:
        checkpoints.download.get(name=Path(receipt).stem)


def after_downloads(files):
    def planned(wildcards):
        await_downloads()
        return ancient(files())

    return planned

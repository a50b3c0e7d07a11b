import atexit
from functools import cache

from snakemake.utils import available_cpu_count

from treewise.common.gpus import visible_cards
from treewise.pipeline.cards import Cards, tell_device_once
from treewise.pipeline.fetching import is_outdated
from treewise.pipeline.jobs import listed
from treewise.pipeline.patches import patch_scheduler
from treewise.pipeline.suite import FIGURES, PAGE, TABLES, Suite, machine_memory_mb
from treewise.pipeline.warm import prepare, warm

suite = Suite(config)
prepare(suite.params, has_many_jobs=workflow.is_main_process)
renewed = set()  # the outputs that `renew` has forced
cards = Cards(visible_cards() if workflow.is_main_process and suite.params.device != "cpu" else [])

if workflow.is_main_process:
    atexit.register(suite.show_headline)
    # Unless the user sets a bound, all jobs together get 80% of the memory that we may use.
    if workflow.global_resources.get("mem_mb").value is None:
        workflow.register_resource("mem_mb", machine_memory_mb() * 4 // 5)
    # Jobs that take turns on a core push one another out of its caches.
    if workflow.local_exec and (workflow.resource_settings.cores or 0) > available_cpu_count():
        workflow.register_resource("_cores", available_cpu_count())
    if cards.slots and workflow.global_resources.get("gpu_slots").value is None:
        workflow.register_resource("gpu_slots", cards.slots)


onstart:
    suite.claim()
    patch_scheduler(workflow)
    if workflow.local_exec:
        tell_device_once()


wildcard_constraints:
    name=r"[^/]+",
    dataset=r"[^/]+",
    part=r"[^/]+",


def renew(output):
    """As --forcerun does. Snakemake cannot see a changed setting, or code that is imported."""
    if workflow.is_main_process:
        renewed.add(output)
        workflow.dag.forcefiles.add(output)


@cache
def await_sources():
    """Identities follow from the sources' content, so the rest is planned once they are here."""
    for job in suite.plan.downloads:
        checkpoints.download.get(name=Path(job.output).stem)
    for job in suite.plan.transformers():
        checkpoints.fetch_transformer.get(name=Path(job.output).stem.removesuffix(".transformer"))


def job_of(pattern, wildcards):
    output = pattern.format(**wildcards)
    if "/sources/" not in output:
        await_sources()
    return suite.job(output)


def is_forced(output):
    """Whether the user has forced its job, or one before it."""
    job, dag = suite.job(output), workflow.dag
    own = output in dag.forcefiles or job.rule in {rule.name for rule in dag.forcerules}
    return (own and output not in renewed) or any(map(is_forced, job.needs))


def aged(files):
    """Time stamps say nothing here, and DVC does not keep them: only forcing makes a file new."""
    return [file if is_forced(file) else ancient(file) for file in files]


def taken(pattern, name):
    """One input of the job that makes `pattern`. Once it is done, it needs none that is gone."""

    def files(wildcards):
        job = job_of(pattern, wildcards)
        found = listed(job.inputs[name])
        if Path(job.output).exists() and not is_forced(job.output):
            found = [file for file in found if Path(file).exists()]
        return aged(found)[0] if found and isinstance(job.inputs[name], str) else aged(found)

    return files


def given(pattern, name):
    """One setting of the job that makes `pattern`."""
    return lambda wildcards: job_of(pattern, wildcards).params[name]


def label(pattern):
    return lambda wildcards: job_of(pattern, wildcards).label


def memory(pattern, base):
    return lambda wildcards, attempt: suite.memory_mb(job_of(pattern, wildcards), base, attempt)


def gpu_slots(pattern):
    """Of this machine's cards. A cluster's jobs ask for theirs in the profile."""
    return lambda wildcards: cards.claim(job_of(pattern, wildcards)) if workflow.local_exec else 0


def all_of(*listings, shown_in=None):
    """Files of the whole suite. The folder that they are `shown_in` follows their every change."""

    def files(wildcards):
        await_sources()
        if shown_in and not suite.is_current(shown_in):
            renew(shown_in)
        return aged(file for listing in listings for file in listing())

    return files


def selection(wildcards):
    await_sources()
    return suite.selection

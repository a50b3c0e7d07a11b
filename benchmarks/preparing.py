"""Makes all that one training job of the `open` suite needs, in the project's folder."""

from pathlib import Path
from typing import Any

from treewise.config.loading import load_params
from treewise.pipeline.jobs import Job, make
from treewise.pipeline.plan import Plan


def prepared(dataset: str, run: str, overrides: dict[str, Any]) -> Job:
    chosen = {"suite": "open", "only": dataset, "missing": "fail"}
    params = load_params(Path("params.yaml"), chosen | {"overrides": overrides | {"seeds": [1]}})
    params.suites["open"][dataset].variants.clear()  # or their transformers would be fetched
    plan = Plan(params)
    plan.fetch()
    plan.resolve()
    job = next(
        j for j in plan.jobs.values() if j.rule == "train" and j.params["wanted"].run.name == run
    )
    for output in job.needs:
        make(output, plan.jobs)
    return job

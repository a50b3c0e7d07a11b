"""`python -m treewise.pipeline OUTPUT` is what every rule of the workflow runs."""

import sys

from treewise.pipeline.jobs import load_job
from treewise.pipeline.running import execute, plain_errors, show_progress, use_one_thread

use_one_thread()
with plain_errors():
    job = load_job(sys.argv[1])
show_progress(f"[{job.label}] ")
with plain_errors(f"{job.label}: "):
    execute(job)

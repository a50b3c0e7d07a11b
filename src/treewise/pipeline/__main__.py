"""`python -m treewise.pipeline OUTPUT` is what every rule of the workflow runs."""

import atexit
import gc
import sys

from treewise.pipeline.jobs import load_job
from treewise.pipeline.running import execute, plain_errors, show_progress, use_one_thread

# Importing torch and MLflow makes millions of objects. Searching them for cycles, time and again
# and once more on exit, would take seconds of every job.
gc.set_threshold(200_000)
atexit.register(gc.freeze)
use_one_thread()
with plain_errors():
    job = load_job(sys.argv[1])
show_progress(f"[{job.label}] ")
with plain_errors(f"{job.label}: "):
    execute(job)

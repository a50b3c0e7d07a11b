from treewise.common.errors import TreewiseError
from treewise.steps.jobs import job
from treewise.steps.track import track_runs

with job(snakemake):
    if not track_runs(snakemake.params.selection, snakemake.params.tracking_uri):
        raise TreewiseError("not all runs reached MLflow", "Check tracking.uri, and try again.")

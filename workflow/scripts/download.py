from pathlib import Path

from treewise.steps.download import download
from treewise.steps.jobs import job

with job(snakemake):
    params = snakemake.params
    receipt = Path(snakemake.output[0])
    download(receipt, params.request, params.mirrors, params.hosts, params.skip_missing)

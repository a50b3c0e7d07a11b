from pathlib import Path

from treewise.steps.jobs import folder_of, job
from treewise.steps.layout import Layout
from treewise.steps.read import read

with job(snakemake):
    folder = folder_of(snakemake.output[0])
    source = Path(snakemake.input.source) if snakemake.input.source else None
    read(folder, snakemake.params.corpus, source, Layout().superseded(folder))

from pathlib import Path

from treewise.steps.jobs import folder_of, job
from treewise.steps.layout import Layout
from treewise.steps.parse import parse

with job(snakemake):
    parse(
        folder_of(snakemake.output[0]),
        snakemake.params.parsing,
        shard=int(snakemake.wildcards.shard),
        examples=folder_of(snakemake.input.examples),
        parser=Path(snakemake.input.parser),
        cache=Layout().cache,
    )

from treewise.steps.encode import encode
from treewise.steps.jobs import folder_of, job, receipts_of
from treewise.steps.layout import Layout

with job(snakemake):
    encode(
        folder_of(snakemake.output[0]),
        snakemake.params.encoding,
        examples=folder_of(snakemake.input.examples),
        parses=[folder_of(shard) for shard in snakemake.input.parses],
        receipts=receipts_of(snakemake.input),
        cache=Layout().cache,
        device=snakemake.params.device,
    )

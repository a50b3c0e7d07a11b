from treewise.steps.jobs import folder_of, job, receipts_of
from treewise.steps.layout import Layout
from treewise.steps.train import train

with job(snakemake):
    folder = folder_of(snakemake.output[0])
    train(
        folder,
        snakemake.params.training,
        examples=folder_of(snakemake.input.examples),
        features=folder_of(snakemake.input.features),
        receipts=receipts_of(snakemake.input),
        cache=Layout().cache,
        superseded=Layout().superseded(folder),
        device=snakemake.params.device,
        tracking_uri=snakemake.params.tracking_uri,
    )

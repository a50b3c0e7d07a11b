from treewise.steps.evaluate import evaluate
from treewise.steps.jobs import folder_of, job, receipts_of
from treewise.steps.layout import Layout

with job(snakemake):
    evaluate(
        folder_of(snakemake.output[0]),
        snakemake.params.encoding,
        examples=folder_of(snakemake.input.examples),
        features=folder_of(snakemake.input.features),
        transformer=receipts_of(snakemake.input).get("transformer"),
        cache=Layout().cache,
    )

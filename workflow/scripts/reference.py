from treewise.common.errors import TreewiseError
from treewise.steps.jobs import job
from treewise.steps.layout import Layout
from treewise.steps.reference import publish

with job(snakemake):
    params, layout = snakemake.params, Layout()
    if params.finished.suite != "open":
        raise TreewiseError("the reference is the open suite's", "Add --config suite=open.")
    archive = layout.results / "reference"
    publish(archive, params.finished, params.mirrors, params.hosts, layout.cache / "reference")

# download -> read -> parse -> encode -> train -> evaluate -> tables, figures

from snakemake.utils import min_version

from treewise.common.messages import plain_errors
from treewise.config.loading import load_params
from treewise.steps.suite import Suite

min_version("9.27")

# This checks params.yaml, with --config merged in, against the model that workflow/schemas
# describes. It comes before `configfile`, because its errors name the line and the remedy.
with plain_errors():
    suite = Suite(load_params(Path(), config))


configfile: "params.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        "results/tables",
        "results/figures",


onsuccess:
    show_headline()

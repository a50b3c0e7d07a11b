# source -> examples -> parsed -> features -> run -> tables, figures
#
# An artifact's {name} ends in its identity, a hash of its settings, inputs and code, so whatever
# exists is up to date. `taken` and `given` look a name's inputs and settings up in the plan that
# params.yaml describes. `snakemake -n` lists the jobs.

from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/fetch.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        TABLES,
        FIGURES,

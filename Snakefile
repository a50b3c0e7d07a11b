# source -> examples -> parsed -> features -> run -> tables, figures
#
# treewise.pipeline plans the jobs from params.yaml. An artifact's path ends in its identity, so
# whatever exists is up to date.

from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        TABLES,
        FIGURES,

from pathlib import Path

from treewise.pipeline.jobs import as_rule

with as_rule(snakemake) as arguments:
    from treewise.pipeline.analysing import analyse

    analyse(Path(snakemake.output[0]), **arguments)

from pathlib import Path

from treewise.pipeline.jobs import as_rule

with as_rule(snakemake) as arguments:
    from treewise.pipeline.reporting import tables

    tables(Path(snakemake.output[0]), **arguments)

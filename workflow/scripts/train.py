from pathlib import Path

from treewise.pipeline.jobs import as_rule

with as_rule(snakemake) as arguments:
    from treewise.pipeline.training import train

    train(Path(snakemake.output[0]), **arguments)

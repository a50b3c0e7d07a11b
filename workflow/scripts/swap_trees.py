from pathlib import Path

from treewise.pipeline.jobs import as_rule

with as_rule(snakemake) as arguments:
    from treewise.pipeline.swapping import swap_trees

    swap_trees(Path(snakemake.output[0]), **arguments)

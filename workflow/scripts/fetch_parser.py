from pathlib import Path

from treewise.pipeline.jobs import as_rule

with as_rule(snakemake) as arguments:
    from treewise.pipeline.fetching import fetch_parser

    fetch_parser(Path(snakemake.output[0]), **arguments)

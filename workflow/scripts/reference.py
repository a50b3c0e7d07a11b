from treewise.pipeline.jobs import as_rule

with as_rule(snakemake) as arguments:
    from treewise.pipeline.reporting import reference

    reference(**arguments)

SOURCE = "results/data/sources/{name}.json"
TRANSFORMER = "results/data/sources/{name}.transformer.json"
PARSER = "results/data/parsers/{name}.json"


ruleorder: fetch_transformer > download


def when_outdated(pattern):
    """No input. What could not be had is tried again, and files that changed are read again."""

    def nothing(wildcards):
        job = suite.plan.jobs.get(pattern.format(**wildcards))
        if job and is_outdated(job):
            renew(job.output)
        return []

    return nothing


checkpoint download:
    """Fetch and checksum a source, or note why it cannot be had."""
    input:
        when_outdated(SOURCE),
    output:
        SOURCE,
    log:
        "logs/download/{name}.log",
    localrule: True
    resources:
        mem_mb=300,
    params:
        label=label(SOURCE),
        sources=given(SOURCE, "sources"),
        mirrors=suite.params.mirrors,
        hosts=given(SOURCE, "hosts"),
        required=suite.params.missing == "fail",
    script:
        "../scripts/download.py"


checkpoint fetch_transformer:
    """Put a transformer into the hub's cache, and checksum it."""
    input:
        when_outdated(TRANSFORMER),
    output:
        TRANSFORMER,
    log:
        "logs/fetch_transformer/{name}.log",
    localrule: True
    resources:
        mem_mb=2500,
    params:
        label=label(TRANSFORMER),
        model=given(TRANSFORMER, "model"),
        revision=given(TRANSFORMER, "revision"),
        required=suite.params.missing == "fail",
    script:
        "../scripts/fetch_transformer.py"


rule fetch_parser:
    """Put a parser's program and models into the cache."""
    output:
        PARSER,
    log:
        "logs/fetch_parser/{name}.log",
    priority: 2
    localrule: True
    resources:
        mem_mb=1000,
    params:
        label=label(PARSER),
        settings=given(PARSER, "settings"),
        language=given(PARSER, "language"),
    script:
        "../scripts/fetch_parser.py"

SOURCE = "results/data/sources/{name}.json"
EXAMPLES = "results/data/examples/{name}/corpus.json"
PARSER = "results/data/parsers/{name}.json"
SHARD = "results/data/parsed/{name}/{shard}/shard.json"
FEATURES = "results/data/features/{name}/features.json"
STATES = "results/data/states/{name}.json"


checkpoint download:
    """Fetch and checksum a source, or note why it cannot be had."""
    input:
        inputs_of(SOURCE),
    output:
        SOURCE,
    log:
        "logs/download/{name}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=300,
    shell:
        RUN_JOB


rule read:
    """Read or generate a corpus, and carve the splits that it lacks."""
    input:
        inputs_of(EXAMPLES),
    output:
        EXAMPLES,
    log:
        "logs/read/{name}.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=memory_of(EXAMPLES, 1000),
    shell:
        RUN_JOB


rule fetch_parser:
    """Put a parser's program and models into the cache."""
    input:
        inputs_of(PARSER),
    output:
        PARSER,
    log:
        "logs/fetch_parser/{name}.log",
    priority: 2
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
    shell:
        RUN_JOB


rule parse:
    """Parse one shard of a corpus's distinct texts."""
    input:
        inputs_of(SHARD),
    output:
        SHARD,
    log:
        "logs/parse/{name}/{shard}.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=memory_of(SHARD, 2500),
    shell:
        RUN_JOB


rule features:
    """Build the vocabulary, look up vectors and encode the examples."""
    input:
        inputs_of(FEATURES),
    output:
        FEATURES,
    log:
        "logs/features/{name}.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=memory_of(FEATURES, 1500),
    shell:
        RUN_JOB


rule states:
    """Run a frozen transformer over a corpus, once."""
    input:
        inputs_of(STATES),
    output:
        STATES,
    log:
        "logs/states/{name}.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=memory_of(STATES, 2500),
    shell:
        RUN_JOB


rule prepared:
    """All that the suite's runs read."""
    input:
        ancient(project.receipts),
        after_downloads(project.prepared),

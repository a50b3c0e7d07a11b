checkpoint download:
    """Fetch a dataset, vectors, a parser or a transformer, or note why it cannot be had."""
    input:
        freshness=source_freshness,
    output:
        "results/sources/{source}.json",
    log:
        "logs/download/{source}.log",
    localrule: True
    resources:
        mem_mb=1000,
    params:
        request=request,
        mirrors=suite.params.mirrors,
        hosts=suite.params.hosts,
        skip_missing=suite.params.skips_missing,
    script:
        "../scripts/download.py"


rule read:
    """Read or generate a corpus, and draw the splits and folds that it lacks."""
    input:
        source=lambda w: (
            f"results/sources/datasets/{corpus(w).dataset}.json" if corpus(w).files else []
        ),
        freshness=freshness("results/data/{corpus}/examples", lambda w: corpus(w).settings()),
    output:
        touch("results/data/{corpus}/examples/finished"),
    log:
        "logs/read/{corpus}.log",
    priority: 2
    resources:
        mem_mb=mem_mb(1000),
    params:
        corpus=corpus,
    script:
        "../scripts/read.py"


rule parse:
    """Parse one shard of a corpus's texts."""
    input:
        examples="results/data/{corpus}/examples/finished",
        parser=lambda w: f"results/sources/parsers/{parsing(w).language}/{w.parser}.json",
        freshness=freshness(
            "results/data/{corpus}/parses/{parser}/shard-{shard}", lambda w: parsing(w).settings()
        ),
    output:
        touch("results/data/{corpus}/parses/{parser}/shard-{shard}/finished"),
    log:
        "logs/parse/{corpus}/{parser}/shard-{shard}.log",
    priority: 2
    resources:
        mem_mb=mem_mb(lambda w: machine.parser_memory_mb(parsing(w))),
    params:
        parsing=parsing,
    script:
        "../scripts/parse.py"


rule encode:
    """Take one fold, training size and tree source, and turn its examples into tensors."""
    input:
        examples="results/data/{corpus}/examples/finished",
        parses=lambda w: finished(suite.layout.shards(encoding(w))),
        parser=receipt("parser"),
        vectors=receipt("vectors"),
        transformer=receipt("transformer"),
        freshness=freshness(
            "results/data/{corpus}/features/{features}", lambda w: encoding(w).settings()
        ),
    output:
        touch("results/data/{corpus}/features/{features}/finished"),
    log:
        "logs/encode/{corpus}/{features}.log",
    priority: 2
    resources:
        mem_mb=mem_mb(2000),
        gpu_slots=lambda w: gpu_slots(encoding(w), trains_network=False),
    params:
        encoding=encoding,
        components=suite.params.components,
        device=suite.params.device,
    script:
        "../scripts/encode.py"


rule code_versions:
    """Note the versions of treewise's code and of the plug-ins, for DVC's stages to depend on."""
    input:
        freshness=code_freshness,
    output:
        "results/sources/code.txt",
    localrule: True
    params:
        versions=lambda w: suite.code_versions(),
    shell:
        "echo {params.versions:q} > {output}"


rule downloaded:
    """All that the suite needs from outside."""
    input:
        all_sources,
        "results/sources/code.txt",


rule prepared:
    """All that the suite's runs read."""
    input:
        all_features,

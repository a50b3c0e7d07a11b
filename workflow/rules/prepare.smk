EXAMPLES = "results/data/examples/{name}/corpus.json"
SHARD = ".treewise/shards/{name}/{part}"
PARSED = "results/data/parsed/{name}/parsed.json"
FEATURES = "results/data/features/{name}/features.json"
STATES = "results/data/states/{name}.json"


rule read:
    """Read or generate a corpus, and carve the splits that it lacks."""
    input:
        source=taken(EXAMPLES, "source"),
    output:
        EXAMPLES,
    log:
        "logs/read/{name}.log",
    priority: 2
    resources:
        mem_mb=memory(EXAMPLES, 1000),
    params:
        label=label(EXAMPLES),
        dataset=given(EXAMPLES, "dataset"),
        limit=given(EXAMPLES, "limit"),
        folds=given(EXAMPLES, "folds"),
    run:
        warm("treewise.pipeline.reading:read", output, input, params, log)


rule parse:
    """Parse those of a shard's texts that the cache lacks."""
    input:
        examples=taken(SHARD, "examples"),
        parser=taken(SHARD, "parser"),
    output:
        SHARD,
    log:
        "logs/parse/{name}/{part}.log",
    priority: 2
    resources:
        mem_mb=memory(SHARD, 2500),
    params:
        label=label(SHARD),
        settings=given(SHARD, "settings"),
        language=given(SHARD, "language"),
        one_sentence=given(SHARD, "one_sentence"),
        cache=given(SHARD, "cache"),
        shard=given(SHARD, "shard"),
    run:
        warm("treewise.pipeline.parsing:parse", output, input, params, log)


rule gather_parses:
    """Collect a corpus's parses from the cache, however it was cut into shards."""
    input:
        examples=taken(PARSED, "examples"),
        shards=taken(PARSED, "shards"),
    output:
        PARSED,
    log:
        "logs/gather_parses/{name}.log",
    priority: 2
    resources:
        mem_mb=memory(PARSED, 1000),
    params:
        label=label(PARSED),
        settings=given(PARSED, "settings"),
        language=given(PARSED, "language"),
        one_sentence=given(PARSED, "one_sentence"),
        cache=given(PARSED, "cache"),
        earlier=given(PARSED, "earlier"),
    run:
        warm("treewise.pipeline.parsing:gather_parses", output, input, params, log)


rule features:
    """Take one fold, training size and tree source, build the vocabulary, and encode."""
    input:
        examples=taken(FEATURES, "examples"),
        parsed=taken(FEATURES, "parsed"),
        vector_file=taken(FEATURES, "vector_file"),
    output:
        FEATURES,
    log:
        "logs/features/{name}.log",
    priority: 2
    resources:
        mem_mb=memory(FEATURES, 1500),
    params:
        label=label(FEATURES),
        partition=given(FEATURES, "partition"),
        settings=given(FEATURES, "settings"),
        format=given(FEATURES, "format"),
        language=given(FEATURES, "language"),
        parser=given(FEATURES, "parser"),
        vectors=given(FEATURES, "vectors"),
        extra_words=given(FEATURES, "extra_words"),
        components=suite.params.components,
    run:
        warm("treewise.pipeline.featurizing:features", output, input, params, log)


rule states:
    """Run a frozen transformer over those of a corpus's texts that the cache lacks."""
    input:
        examples=taken(STATES, "examples"),
    output:
        STATES,
    log:
        "logs/states/{name}.log",
    priority: 2
    resources:
        mem_mb=memory(STATES, 2500),
        gpu_slots=gpu_slots(STATES),
    params:
        label=label(STATES),
        transformer=given(STATES, "transformer"),
        device=suite.params.device,
    run:
        with cards.lent(resources.gpu_slots) as card:
            warm("treewise.pipeline.featurizing:states", output, input, params, log, card)


rule prepared:
    """All that the suite's runs read."""
    input:
        all_of(suite.prepared),


rule planned:
    """List what each of DVC's stages has to make, in results/plan."""
    input:
        all_of(),
    localrule: True
    run:
        suite.write_stages()

rule train:
    """Train one run, and score its best checkpoint and both averages of the best ones."""
    input:
        examples=examples,
        features=features,
        parser=receipt("parser"),
        vectors=receipt("vectors"),
        transformer=receipt("transformer"),
        freshness=freshness(
            "results/runs/{experiment}/{system}/seed-{seed}", lambda w: training(w).settings()
        ),
    output:
        touch("results/runs/{experiment}/{system}/seed-{seed}/finished"),
    log:
        "logs/train/{experiment}/{system}/seed-{seed}.log",
    resources:
        mem_mb=mem_mb(lambda w: machine.training_memory_mb(encoding(w))),
        gpu_slots=lambda w: gpu_slots(encoding(w), training(w).run.is_neural),
    params:
        training=training,
        components=suite.params.components,
        device=suite.params.device,
        tracking_uri=suite.params.tracking.uri,
    script:
        "../scripts/train.py"


rule evaluate:
    """Find the arcs that a trained model reads, or score it on made-up trees."""
    input:
        run="results/runs/{experiment}/{system}/seed-{seed}/finished",
        examples=examples,
        features=features,
        transformer=receipt("transformer"),
        freshness=freshness(
            "results/runs/{experiment}/{system}/seed-{seed}/{evaluation}",
            lambda w: evaluation_settings(),
        ),
    output:
        touch("results/runs/{experiment}/{system}/seed-{seed}/{evaluation}/finished"),
    log:
        "logs/evaluate/{experiment}/{system}/seed-{seed}-{evaluation}.log",
    resources:
        mem_mb=mem_mb(lambda w: machine.training_memory_mb(encoding(w))),
    params:
        encoding=encoding,
        components=suite.params.components,
    script:
        "../scripts/evaluate.py"


rule trained:
    """All the suite's runs and their evaluations."""
    input:
        all_runs,

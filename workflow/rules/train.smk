RUN = "results/runs/{dataset}/{name}/finished"
ANALYSIS = "results/runs/{dataset}/{name}/analysis-{part}/analysis.json"
SWAPPED = "results/runs/{dataset}/{name}/swapped-{part}/swapped.json"


rule train:
    """Train one run, and score its best checkpoint and both averages of the best ones."""
    input:
        features=taken(RUN, "features"),
        examples=taken(RUN, "examples"),
        states=taken(RUN, "states"),
    output:
        RUN,
    log:
        "logs/train/{dataset}/{name}.log",
    resources:
        mem_mb=memory(RUN, 1500),
        gpu_slots=gpu_slots(RUN),
    params:
        label=label(RUN),
        wanted=given(RUN, "wanted"),
        dataset=given(RUN, "dataset"),
        parser=given(RUN, "parser"),
        transformer=given(RUN, "transformer"),
        components=suite.params.components,
        device=suite.params.device,
        tracking_uri=suite.params.tracking.uri,
    run:
        with cards.lent(resources.gpu_slots) as card:
            warm("treewise.pipeline.training:train", output, input, params, log, card)


rule analyse:
    """Compute a run's edge saliency, induced trees or random-tree drop on the test set."""
    input:
        run=taken(ANALYSIS, "run"),
        features=taken(ANALYSIS, "features"),
        examples=taken(ANALYSIS, "examples"),
        states=taken(ANALYSIS, "states"),
    output:
        ANALYSIS,
    log:
        "logs/analyse/{dataset}/{name}-{part}.log",
    resources:
        mem_mb=memory(ANALYSIS, 1500),
    params:
        label=label(ANALYSIS),
        transformer=given(ANALYSIS, "transformer"),
        components=suite.params.components,
    run:
        warm("treewise.pipeline.analysing:analyse", output, input, params, log)


rule swap_trees:
    """Score a trained treatment on the local control's trees."""
    input:
        run=taken(SWAPPED, "run"),
        features=taken(SWAPPED, "features"),
        examples=taken(SWAPPED, "examples"),
        states=taken(SWAPPED, "states"),
    output:
        SWAPPED,
    log:
        "logs/swap_trees/{dataset}/{name}-{part}.log",
    resources:
        mem_mb=memory(SWAPPED, 1500),
    params:
        label=label(SWAPPED),
        transformer=given(SWAPPED, "transformer"),
        components=suite.params.components,
    run:
        warm("treewise.pipeline.swapping:swap_trees", output, input, params, log)


rule trained:
    """All the suite's runs and their analyses."""
    input:
        all_of(suite.runs, suite.analyses),

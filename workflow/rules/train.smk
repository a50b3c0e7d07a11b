RUN = "results/runs/{dataset}/{name}/finished"
ANALYSIS = "results/runs/{dataset}/{name}/analysis-{key}/analysis.json"


rule train:
    """Train one run, and score its best checkpoint and both averages of the best ones."""
    input:
        inputs_of(RUN),
    output:
        RUN,
    log:
        "logs/train/{dataset}/{name}.log",
    threads: 1
    resources:
        mem_mb=memory_of(RUN, 1500),
    shell:
        RUN_JOB


rule analyse:
    """Compute a run's edge saliency, induced trees or random-tree drop on the test set."""
    input:
        inputs_of(ANALYSIS),
    output:
        ANALYSIS,
    log:
        "logs/analyse/{dataset}/{name}-{key}.log",
    threads: 1
    resources:
        mem_mb=memory_of(ANALYSIS, 1500),
    shell:
        RUN_JOB


rule trained:
    """All the suite's runs and their analyses."""
    input:
        ancient(project.receipts),
        after_downloads(project.presented),
    output:
        touch(TRAINED),
    localrule: True

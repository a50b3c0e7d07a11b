RUN = "results/runs/{dataset}/{name}/finished"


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


rule trained:
    """All the suite's runs."""
    input:
        ancient(project.receipts),
        after_downloads(project.presented),
    output:
        touch(TRAINED),
    localrule: True

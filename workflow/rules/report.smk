rule tables:
    """Write results.csv and every table, and log to MLflow the runs that it lacks."""
    input:
        TRAINED,
        project.requests.get(TABLES, []),
    output:
        report(
            directory(TABLES),
            patterns=["{table}.html"],
            caption="../report/tables.rst",
            category="Tables",
            labels={"table": "{table}"},
        ),
    log:
        "logs/tables.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=2000,
    shell:
        RUN_JOB


rule figures:
    """Draw every figure, and attach them in MLflow."""
    input:
        TRAINED,
        project.requests.get(FIGURES, []),
    output:
        report(
            directory(FIGURES),
            patterns=["{figure,[^/]+}.png", "{figure}.html"],
            caption="../report/figures.rst",
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        "logs/figures.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=2000,
    shell:
        RUN_JOB


rule track:
    """Log to MLflow the runs that it lacks."""
    input:
        TRAINED,
    output:
        touch(TRACK),
    log:
        "logs/track.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
    shell:
        RUN_JOB


rule reference:
    """Add the open suite's finished runs to results/reference, the README and the manual."""
    input:
        ancient(project.receipts),
        after_downloads(project.published),
    output:
        touch(PUBLISHED),
    log:
        "logs/reference.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=2000,
    shell:
        RUN_JOB

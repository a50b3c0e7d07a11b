rule tables:
    """Write every table and the page, and log to MLflow the runs that it lacks."""
    input:
        all_of(suite.runs, suite.analyses, suite.corpora, shown_in=TABLES),
    output:
        directory(TABLES),
        report(PAGE, caption="../report/tables.rst", category="Answers"),
    log:
        "logs/tables.log",
    localrule: True
    resources:
        mem_mb=2000,
    params:
        selection=selection,
        tracking_uri=suite.params.tracking.uri,
        components=suite.params.components,
    run:
        warm("treewise.pipeline.reporting:tables", output, input, params, log)


rule figures:
    """Draw every figure, and attach them in MLflow."""
    input:
        all_of(suite.runs, suite.analyses, suite.corpora, shown_in=FIGURES),
    output:
        report(
            directory(FIGURES),
            patterns=["{figure,[^/]+}.png"],
            caption="../report/figures.rst",
            category="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        "logs/figures.log",
    localrule: True
    resources:
        mem_mb=2000,
    params:
        selection=selection,
        tracking_uri=suite.params.tracking.uri,
        components=suite.params.components,
    run:
        warm("treewise.pipeline.reporting:figures", output, input, params, log)


rule track:
    """Log to MLflow the runs that it lacks."""
    input:
        all_of(suite.runs),
    log:
        "logs/track.log",
    localrule: True
    resources:
        mem_mb=1000,
    params:
        selection=selection,
        tracking_uri=suite.params.tracking.uri,
        components=suite.params.components,
    script:
        "../scripts/track.py"


rule reference:
    """Add the open suite's finished runs to results/reference, the README and the manual."""
    input:
        all_of(),
    log:
        "logs/reference.log",
    localrule: True
    resources:
        mem_mb=2000,
    params:
        selection=selection,
        mirrors=suite.params.mirrors,
        hosts=suite.params.hosts,
        components=suite.params.components,
    script:
        "../scripts/reference.py"

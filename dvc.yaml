# Four stages over the one Snakemake workflow. Snakemake decides what is out of date within a stage,
# so `persist` keeps DVC from deleting finished work.
stages:
  download:
    desc: Fetch the datasets and pretrained models.
    cmd: snakemake --cores all downloaded
    # Your own files, the network or a plug-in may have changed, which no file here shows.
    always_changed: true
    outs:
      - results/sources: &kept {persist: true}
  prepare:
    desc: Read, parse and encode the suite's datasets.
    cmd: snakemake --cores all prepared
    params: [suite, only, overrides, suites, datasets]
    deps:
      - results/sources
      - workflow
      - src/treewise/config
      - src/treewise/corpus
      - src/treewise/parsing
      - src/treewise/features
    outs:
      - results/data: *kept
  train:
    desc: Train, average and evaluate every run of the suite.
    cmd: snakemake --cores all trained
    params: [suite, only, overrides, suites, datasets]
    deps:
      - results/sources
      - results/data
      - workflow
      - src/treewise/builtin
      - src/treewise/config
      - src/treewise/kernel
      - src/treewise/linear
      - src/treewise/nn
      - src/treewise/training
    outs:
      - results/runs: *kept
  report:
    desc: Write the tables and the page, and draw the figures.
    cmd: snakemake --cores all results/tables results/figures
    params: [suite, only, overrides, suites, datasets]
    deps:
      - results/sources
      - results/runs
      - workflow
      - src/treewise/analysis
      - src/treewise/reporting
      - src/treewise/papers
    outs:
      - results/index.html: *kept
      - results/tables: *kept
      - results/figures: *kept

metrics:
  - results/tables/metrics.json

plots:
  - dev score:
      template: linear
      x: epoch
      y:
        results/tables/curves.csv: dev_score
  - results/figures/dvc-plots

# Three stages over the one Snakemake graph. Snakemake decides what is out of date, so `persist`
# keeps DVC from deleting finished work before a stage runs.
stages:
  prepare:
    desc: Download, read, parse and encode the suite's datasets.
    cmd: snakemake --cores all prepared
    # A supplied corpus or the network may have turned up, which no file here shows.
    always_changed: true
    params: &params [suite, only, overrides, presets, suites, parsers, vectors, datasets]
    outs:
      - results/data:
          persist: true
  train:
    desc: Train, average and analyse every run of the suite.
    cmd: snakemake --cores all trained
    params: *params
    deps: [results/data, src/treewise, workflow]
    outs:
      - results/runs:
          persist: true
  report:
    desc: Write the tables and draw the figures.
    cmd: snakemake --cores all results/tables results/figures
    params: *params
    deps: [results/runs, src/treewise, workflow]
    outs:
      - results/tables:
          persist: true
      - results/figures:
          persist: true

metrics:
  - results/tables/metrics.json

plots:
  - dev score:
      template: linear
      x: epoch
      y:
        results/tables/curves.csv: dev_score
  - results/figures/dvc-plots

# Four stages over the one Snakemake graph. `plan` lists what each of the others has to make, by
# identity, so each runs only when its own keys, data or code change. Snakemake decides what is
# out of date within a stage, so `persist` keeps DVC from deleting finished work.
stages:
  plan:
    desc: Download the sources, and list what the other stages have to make.
    cmd: snakemake --cores all planned
    # A supplied corpus, the network or a plug-in may have changed, which no file here shows.
    always_changed: true
    outs:
      - results/plan
      - results/data/sources: &kept {persist: true}
  prepare:
    desc: Read, parse and encode the suite's datasets.
    cmd: snakemake --cores all prepared
    params: [datasets, parsers, vectors]
    deps: [results/plan/prepare.json]
    outs:
      - results/data/examples: *kept
      - results/data/parsers: *kept
      - results/data/parsed: *kept
      - results/data/features: *kept
      - results/data/states: *kept
  train:
    desc: Train, average and analyse every run of the suite.
    cmd: snakemake --cores all trained
    params: [overrides, presets, suites]
    deps: [results/plan/train.json, results/data/features]
    outs:
      - results/runs: *kept
  report:
    desc: Write the tables and draw the figures.
    cmd: snakemake --cores all results/tables results/figures
    params: [suite, only]
    deps: [results/plan/report.json, results/runs]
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

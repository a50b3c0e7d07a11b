# Snakemake finds this through the link `profiles` beside the Snakefile.
__use_yte__: true
__definitions__:
  - from treewise.steps.machine import local_resources

# Whatever --cores says, jobs share this machine's processors, GPUs and 80% of its memory.
resources: ?local_resources()
default-resources:
  processors: 1
# Every step can carry on from where it was stopped.
rerun-incomplete: true
# One run's failure costs no other run.
keep-going: true
scheduler: greedy
# A job says when it has trained a run, or why it failed. The rest is in logs/.
quiet: [rules, host, progress]

# snakemake --profile workflow/profiles/slurm results/tables
#
# Downloads and tables run where you start it; the rest become SLURM jobs. Add your cluster's
# slurm_account and slurm_partition to default-resources.
executor: slurm
jobs: 200
# A job that fails or hits its time limit resumes from its last epoch, with more memory.
retries: 3
# A preempted job goes back into the queue, where the cluster allows it.
slurm-requeue: true
# On sbatch's command line, a quote or a dollar in the project's path would be misread.
slurm-pass-command-as-script: true
# A cluster's job cannot tell of its failure here, so let Snakemake name its log.
quiet: [host]
latency-wait: 60
# Works without SLURM's accounting database too.
slurm-status-command: squeue

# No bound on the totals: these are the nodes', not this machine's.
resources:
  mem_mb: 1000000000
  processors: 1000000
  gpu_slots: 1000000

default-resources:
  runtime: 60 # minutes
set-resources:
  parse:
    runtime: 240
  encode:
    runtime: 240
    gpu: 1 # for a frozen transformer
  train:
    runtime: 1440
    gpu: 1

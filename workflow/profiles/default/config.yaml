# Snakemake finds this through the link `profiles` beside the Snakefile.

# Identities are in the paths, so Snakemake's own record of code and parameters adds nothing.
rerun-triggers: [mtime]
# Outputs are written atomically, so one that exists is whole. Otherwise Snakemake would redo
# only an interrupted job and then stop, as every input counts as old.
ignore-incomplete: true
# --report and the like do not read that flag; this one keeps them from refusing.
rerun-incomplete: true
# treewise holds its own lock, which a killed process does not leave behind.
nolock: true
# The rules that come with every run fork one warm process, which this one must hold.
force-use-threads: true
scheduler: greedy
# One run's failure costs no other run.
keep-going: true
# The jobs report their own progress.
quiet: [rules, host]

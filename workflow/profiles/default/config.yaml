# Snakemake finds this through the link `profiles` beside the Snakefile.

# Identities are in the paths, so Snakemake's own record of code and parameters adds nothing.
rerun-triggers: [mtime]
# Outputs are written atomically, and training resumes.
rerun-incomplete: true
# treewise holds its own lock, which a killed process does not leave behind.
nolock: true
scheduler: greedy
# The jobs report their own progress.
quiet: [rules, host]

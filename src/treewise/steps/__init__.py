"""The steps of a study, each a plain function from files to files.

    download -> read -> parse -> encode -> train -> evaluate -> report

The Snakefile calls them through `workflow/scripts`, and the commands through `runner`. A step
whose output is up to date returns at once, so each imports its heavy libraries only after it has
checked.
"""

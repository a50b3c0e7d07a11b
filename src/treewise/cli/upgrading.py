"""`treewise upgrade`."""

import shlex
from pathlib import Path

from treewise.api.studies import report_again
from treewise.common.errors import TreewiseError
from treewise.config.loading import PARAMS
from treewise.migration import is_old, is_study, upgrade
from treewise.steps.layout import Layout
from treewise.training.stored import MODEL_FILE


def upgrade_folder(folder: Path) -> None:
    was_old, page = is_old(folder), Layout(folder).page
    if not (was_old or (folder / PARAMS).exists() or (folder / MODEL_FILE).exists()):
        cause = "this is no project, study or model"
        raise TreewiseError(cause, "Name a folder that treewise made.", file=folder)
    upgrade(folder)
    if is_study(folder) and not page.exists():
        if report_again(folder):
            print(f"The page to read: {page}")
        else:
            print("Some runs are still to be trained. The command that began the study carries on.")
    elif was_old:
        print("To make the tables again from the finished runs:")
        print(f"  cd {shlex.quote(str(folder))} && snakemake --cores all results/tables")
    else:
        print(f"{folder} needs no upgrade.")

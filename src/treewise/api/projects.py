"""`treewise init`: a copy of the workflow, for use outside a checkout."""

from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.steps.project_files import project_files, write_files

_WORKFLOW = ("Snakefile", "workflow", "params.yaml", "dvc.yaml")


def init(folder: Path) -> None:
    files = project_files(_WORKFLOW)
    if not (folder / ".gitignore").exists():  # or `git add` would take caches of licensed texts
        files |= project_files([".gitignore"])
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise TreewiseError(
                "this file exists, and differs from the one that init would write",
                "Move it away, or choose another folder. Nothing was written.",
                file=folder / name,
            )
    write_files(files, folder)

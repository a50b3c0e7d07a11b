"""`treewise init`: a copy of the workflow, for use outside a checkout."""

import re
from collections.abc import Iterable
from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.common.files import atomic_file
from treewise.steps.versions import IS_INSTALLED, PACKAGE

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


def project_files(entries: Iterable[str]) -> dict[Path, bytes]:
    """The files under these entries of the project, by their paths in it."""
    root = PACKAGE / "project" if IS_INSTALLED else PACKAGE.parent.parent
    files = {}
    for entry in entries:
        for path in sorted((root / entry).rglob("*")) or [root / entry]:
            if not path.is_dir() and path.suffix != ".pyc":
                name = path.relative_to(root)
                files[name] = path.read_bytes()
                if entry == "dvc.yaml":  # there, the code is known by `results/sources/code.txt`
                    files[name] = re.sub(rb" *- src/.*\n", b"", files[name])
                if name.is_relative_to("workflow/profiles"):  # Snakemake looks at the top
                    files[name.relative_to("workflow")] = files[name]
    return files


def write_files(files: dict[Path, bytes], folder: Path) -> None:
    for name, content in files.items():
        with atomic_file(folder / name) as partial:
            partial.write_bytes(content)

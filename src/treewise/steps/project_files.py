"""The files of the workflow, as a project outside a checkout gets them."""

import re
from collections.abc import Iterable
from pathlib import Path

from treewise.common.files import atomic_file
from treewise.steps.versions import IS_INSTALLED, PACKAGE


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

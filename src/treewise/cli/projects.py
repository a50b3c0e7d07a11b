"""The workflow's files, copied to where it is to run."""

import shlex
from collections.abc import Iterable
from pathlib import Path

import treewise
from treewise.errors import TreewiseError
from treewise.files import atomic_file

WORKFLOW = ("Snakefile", "workflow")
_SETTINGS = ("params.yaml", "dvc.yaml")


def init(folder: Path) -> None:
    files = project_files([*WORKFLOW, *_SETTINGS])
    # Here treewise is installed, so DVC has no source folder to watch.
    files[Path("dvc.yaml")] = files[Path("dvc.yaml")].replace(b" src/treewise,", b"")
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise TreewiseError(
                "this file exists, and differs from the one that init would write",
                "Move it away, or choose another folder. Nothing was written.",
                file=folder / name,
            )
    write_files(files, folder)
    move = "" if folder == Path() else f"cd {shlex.quote(str(folder))} && "
    print(f"The workflow is in {folder.resolve()}; params.yaml holds its settings. To run it:")
    print(f"  {move}snakemake --cores all results/tables")


def project_files(entries: Iterable[str]) -> dict[Path, bytes]:
    """The files under these entries of the project, by their paths in it."""
    package = Path(treewise.__file__).parent
    # A wheel carries them in the package. A checkout has them at its root.
    root = package / "project" if (package / "project").is_dir() else package.parent.parent
    files = {}
    for entry in entries:
        for path in sorted((root / entry).rglob("*")) or [root / entry]:
            if not path.is_dir():
                name = path.relative_to(root)
                files[name] = path.read_bytes()
                if name.is_relative_to("workflow/profiles"):  # Snakemake looks at the top
                    files[name.relative_to("workflow")] = files[name]
    return files


def write_files(files: dict[Path, bytes], folder: Path) -> None:
    for name, content in files.items():
        with atomic_file(folder / name) as partial:
            partial.write_bytes(content)

"""A folder in which the workflow runs: claiming it, filling it, and running Snakemake there."""

import io
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ruamel.yaml import YAML

from treewise.api.options import Options
from treewise.common.errors import TreewiseError
from treewise.common.files import atomic_file, exclusive, write_text
from treewise.config.params import Params
from treewise.pipeline.suite import NO_HEADLINE, TABLES

DATA = "data"
_FOLDER_VERSION = 3
_WORKFLOW = ("Snakefile", "workflow")


def folder_of(options: Options) -> Path:
    return Path(options.out or tempfile.mkdtemp(prefix="treewise-")).expanduser()


def folder_version(options: Options, command: str) -> int:
    """A folder keeps the defaults that it was begun with, or its runs would be trained again."""
    marker = Path(options.out or "", f".treewise-{command}").expanduser()
    if not (options.out and marker.exists()):
        return _FOLDER_VERSION
    written = marker.read_bytes().strip()
    return int(written) if written.isdigit() else 1  # release 1 left its marker empty


@contextmanager
def claimed(folder: Path, command: str) -> Iterator[None]:
    """It is never someone else's, and never used by two at once."""
    marker = folder / f".treewise-{command}"
    is_empty = folder.is_dir() and all(entry.name == ".DS_Store" for entry in folder.iterdir())
    if folder.exists() and not marker.exists() and not is_empty:
        cause = f"this exists, and `treewise {command}` did not make it"
        raise TreewiseError(cause, "Give --out a new or empty folder.", file=folder)
    folder.mkdir(parents=True, exist_ok=True)
    if not marker.exists():
        write_text(marker, str(_FOLDER_VERSION))
    lock = exclusive(Path(f"{marker}.lock"), f"`treewise {command}`")
    try:
        yield
    finally:
        lock.release()


def init(folder: Path) -> None:
    files = _project_files([*_WORKFLOW, "params.yaml", "dvc.yaml"])
    if not (folder / ".gitignore").exists():  # or `git add` would take caches of licensed texts
        files |= _project_files([".gitignore"])
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise TreewiseError(
                "this file exists, and differs from the one that init would write",
                "Move it away, or choose another folder. Nothing was written.",
                file=folder / name,
            )
    _write_files(files, folder)


def write_project(folder: Path, params: Params, command: str) -> None:
    _write_files(_project_files(_WORKFLOW), folder)
    writer, text = YAML(), io.StringIO()
    writer.default_flow_style = None
    writer.dump(params.model_dump(mode="json", exclude_unset=True), text)
    heading = (
        f"# `treewise {command}` writes this file each time. After editing it, run `snakemake`."
    )
    write_text(folder / "params.yaml", f"{heading}\n{text.getvalue()}")


def _project_files(entries: Iterable[str]) -> dict[Path, bytes]:
    """The files under these entries of the project, by their paths in it."""
    package = Path(__file__).parents[1]
    # A wheel carries them in the package. A checkout has them at its root.
    root = package / "project" if (package / "project").is_dir() else package.parent.parent
    files = {}
    for entry in entries:
        for path in sorted((root / entry).rglob("*")) or [root / entry]:
            if not path.is_dir() and path.suffix != ".pyc":
                name = path.relative_to(root)
                files[name] = path.read_bytes()
                if name.is_relative_to("workflow/profiles"):  # Snakemake looks at the top
                    files[name.relative_to("workflow")] = files[name]
    return files


def _write_files(files: dict[Path, bytes], folder: Path) -> None:
    for name, content in files.items():
        with atomic_file(folder / name) as partial:
            partial.write_bytes(content)


@contextmanager
def workflow_in(folder: Path, cores: int | None, output: int) -> Iterator[subprocess.Popen[bytes]]:
    """Snakemake, writing to the file descriptor `output`. It does not outlive the block."""
    command = [sys.executable, "-m", "snakemake", "--cores", str(cores or "all"), TABLES]
    environment = os.environ | {NO_HEADLINE: "1"}
    with subprocess.Popen(
        command, cwd=folder, stdout=output, stderr=output, env=environment
    ) as workflow:
        try:
            yield workflow
        finally:
            workflow.send_signal(signal.SIGINT)
            workflow.wait()

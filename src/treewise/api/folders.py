"""The folder in which a command works. It is never someone else's, nor used by two at once."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ruamel.yaml import YAML

from treewise.api.options import Options
from treewise.common.errors import TreewiseError
from treewise.common.files import exclusive, write_text
from treewise.config.loading import PARAMS
from treewise.config.params import Params

FOLDER_VERSION = 4


@contextmanager
def claimed(options: Options, command: str) -> Iterator[Path]:
    folder = Path(options.out or tempfile.mkdtemp(prefix="treewise-")).expanduser()
    marker = folder / f".treewise-{command}"
    is_empty = folder.is_dir() and all(entry.name == ".DS_Store" for entry in folder.iterdir())
    if folder.exists() and not marker.exists() and not is_empty:
        cause = f"this exists, and `treewise {command}` did not make it"
        raise TreewiseError(cause, "Give --out a new or empty folder.", file=folder)
    if not marker.exists():
        write_text(marker, str(FOLDER_VERSION))
    if int(marker.read_text() or 1) > FOLDER_VERSION:  # release 1 left its marker empty
        raise TreewiseError("a later release made this folder", "Upgrade treewise.", file=folder)
    lock = exclusive(Path(f"{marker}.lock"), f"`treewise {command}`")
    try:
        yield folder
    finally:
        lock.release()


def write_params(folder: Path, params: Params) -> None:
    """A record of what was asked, which `treewise settings` reads."""
    writer, text = YAML(), io.StringIO()
    writer.default_flow_style = None
    writer.dump(params.model_dump(mode="json", exclude_unset=True), text)
    write_text(folder / PARAMS, f"# Each command writes this file anew.\n{text.getvalue()}")

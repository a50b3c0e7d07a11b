"""Filling a cache folder once, however many jobs ask for it at the same time."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.common.files import atomic_folder, remove_abandoned

_ATTEMPTS = 3
_PAUSE_SECONDS = 2
_TIMEOUT_SECONDS = 1800


def install_once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Have `fill` write into a scratch folder that then becomes `folder`, unless that exists."""
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{folder.name}.lock")):
            if not folder.is_dir():
                remove_abandoned(folder.parent, folder.name)
                print(f"Installing {folder}", file=sys.stderr, flush=True)
                with atomic_folder(folder) as partial:
                    fill(partial)
    except OSError as error:
        remedy = "Make room, or set TREEWISE_CACHE to a folder that you can write to."
        raise TreewiseError(f"installing failed ({error})", remedy, file=folder) from None
    return folder


def run_installer(command: Sequence[str], environment: Mapping[str, str] | None = None) -> None:
    """Run a package manager with a time-out and retries. Its progress goes to standard error."""
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt * _PAUSE_SECONDS)
        try:
            subprocess.run(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=2,  # standard output may be carrying predictions
                timeout=_TIMEOUT_SECONDS,
                check=True,
            )
        except subprocess.CalledProcessError as error:
            failure = f"ended with status {error.returncode}"
        except subprocess.TimeoutExpired:
            failure = f"did not finish in {_TIMEOUT_SECONDS // 60} minutes"
        else:
            return
    raise UnavailableError(f"{Path(command[0]).name} {failure}")

"""The `--out` folder of `train` and `compare`: never someone else's, never used by two at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from treewise.errors import TreewiseError


@contextmanager
def claimed(folder: Path, command: str) -> Iterator[None]:
    marker = folder / f".treewise-{command}"
    if folder.exists() and not marker.exists() and not _is_empty(folder):
        raise TreewiseError(
            f"this exists, and `treewise {command}` did not make it",
            "Give --out a new or empty folder.",
            file=folder,
        )
    folder.mkdir(parents=True, exist_ok=True)
    marker.touch()
    lock = FileLock(f"{marker}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise TreewiseError(
            f"another `treewise {command}` is running in this folder",
            "Wait for it to end, or give another --out.",
            file=folder,
        ) from None
    try:
        yield
    finally:
        lock.release()


def _is_empty(folder: Path) -> bool:
    return folder.is_dir() and all(entry.name == ".DS_Store" for entry in folder.iterdir())

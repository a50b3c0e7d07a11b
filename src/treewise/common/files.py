"""Atomic writes, checksums and versioned JSON: no partial file is taken for a whole one."""

import errno
import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from safetensors import SafetensorError

from treewise.common.errors import TreewiseError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def cache_folder() -> Path:
    """Where pretrained models are kept, shared by all of a user's projects."""
    if folder := os.environ.get("TREEWISE_CACHE"):
        return Path(folder)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "treewise"


def exclusive(path: Path, holder: str) -> BaseFileLock:
    """A lock that is now held, until it is released or its process ends."""
    try:
        return FileLock(path, timeout=0).acquire().lock
    except Timeout:
        remedy = "Wait for it to end, or stop it, and run this command again."
        raise TreewiseError(f"another {holder} is running in this folder", remedy) from None


def _partial(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")


def remove_abandoned(parent: Path, pattern: str) -> None:
    """Delete what killed jobs left of their tries at some folders. Hold a lock meanwhile."""
    for abandoned in parent.glob(f".{pattern}.*.partial"):
        shutil.rmtree(abandoned, ignore_errors=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Whichever library fails to write, the failure is an OSError that names a file."""
    try:
        yield
    except SafetensorError as error:
        if not (number := re.search(r"(?:os error|Os { code:) (\d+)", str(error))):
            raise
        raise OSError(int(number[1]), os.strerror(int(number[1])), str(path)) from None
    except OSError as error:
        if error.errno not in NO_ROOM or (error.filename and ".partial" not in str(error.filename)):
            raise
        raise OSError(error.errno, os.strerror(error.errno), str(path)) from None


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block ends well."""
    partial = _partial(path)
    try:
        with _writing(path):
            partial.touch()
            usual_mode = partial.stat().st_mode
            yield partial
            if partial.stat().st_mode != usual_mode:  # safetensors lets only the owner read
                partial.chmod(usual_mode)
            with partial.open("r+b") as written:  # Windows syncs no read-only handle
                os.fsync(written.fileno())
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty scratch folder that replaces `path` if the block ends well."""
    partial, outdated = _partial(path), _partial(path)
    try:
        with _writing(path):
            partial.mkdir()
            yield partial
            if path.exists():
                path.rename(outdated)
            partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        if outdated.exists() and not path.exists():  # the second renaming failed
            outdated.rename(path)
        shutil.rmtree(outdated, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, content: dict[str, Any], version: int) -> None:
    stamped = {"format_version": version, **content}
    write_text(path, json.dumps(stamped, ensure_ascii=False, indent=1) + "\n")


def read_json(path: Path, version: int) -> dict[str, Any]:
    """Read what `write_json` wrote, refusing a damaged file and one from a later release."""
    try:
        content: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
        found = content.pop("format_version")
    except FileNotFoundError:
        raise TreewiseError("the file is missing", "Check the path.", file=path) from None
    except (ValueError, KeyError, AttributeError, TypeError):
        raise damaged(path) from None
    if found not in range(1, version + 1):
        raise TreewiseError(
            f"the file has format version {found}, and this release reads up to version {version}",
            "Upgrade treewise.",
            file=path,
        )
    return content


def damaged(path: Path) -> TreewiseError:
    return TreewiseError(
        "the file is truncated or damaged",
        f"Delete the folder {path.parent} and run the command that made it again.",
        file=path,
    )


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def files_sha256(root: Path, paths: Iterable[Path]) -> str:
    """One checksum over the names, relative to `root`, and the content of the files."""
    names = sorted({path.relative_to(root).as_posix() for path in paths})
    listing = "".join(f"{file_sha256(root / name)}  {name}\n" for name in names)
    return hashlib.sha256(listing.encode()).hexdigest()

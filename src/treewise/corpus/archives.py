"""Compressed files and archives. The workflow imports this module, so fsspec is loaded late."""

import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from gzip import BadGzipFile
from pathlib import Path, PurePath
from typing import IO

from treewise.common.errors import TreewiseError

File = Path | zipfile.Path
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, BadGzipFile, zipfile.BadZipFile, tarfile.TarError)
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


def is_hidden(name: PurePath) -> bool:
    """Whether it is one of the files that operating systems leave behind."""
    return any(part.startswith(".") or part.lower() in _SYSTEM_FILES for part in name.parts)


def content_suffix(path: Path) -> str:
    """`.csv` of `a.CSV.gz`."""
    return (path.with_suffix("") if _compression(path) else path).suffix.lower()


@contextmanager
def open_file(path: File) -> Iterator[IO[bytes]]:
    """The bytes of a file, unpacked as its suffix says. A `.zip` must hold one file."""
    from fsspec.compression import compr

    with _reading(path), ExitStack() as stack:
        stream = stack.enter_context(path.open("rb"))
        if (compression := _compression(path)) == "zip":
            yield stack.enter_context(_only_member(zipfile.ZipFile(stream), path).open("rb"))
        else:
            yield stack.enter_context(compr[compression](stream, mode="rb"))


@contextmanager
def zip_members(path: Path) -> Iterator[dict[str, zipfile.Path]]:
    """By name and in order, its files, which `open_file` opens."""
    with _reading(path), zipfile.ZipFile(path) as archive:
        yield _members(archive)


def extract_tar(archive: Path, folder: Path, patterns: Sequence[str] = ("**",)) -> list[Path]:
    """Copy out the plain files that match, without the archive's top folder. Links stay behind."""
    from fsspec.utils import glob_translate

    expressions = {pattern: re.compile(glob_translate(pattern)) for pattern in patterns}
    unmatched, files = set(patterns), []
    try:
        with tarfile.open(archive) as members:
            for member in members:  # extractall has no safe mode before Python 3.11.4
                name = member.name.removeprefix("./").partition("/")[2]
                matched = {pattern for pattern in patterns if expressions[pattern].match(name)}
                if matched and member.isfile() and (content := members.extractfile(member)):
                    unmatched -= matched
                    files.append(place_inside(folder, name, archive))
                    with files[-1].open("wb") as stream:
                        shutil.copyfileobj(content, stream)
    except _DAMAGE:
        raise _damaged(archive) from None
    if unmatched:
        remedy = "Correct `paths`, or replace it."
        raise TreewiseError(f"the archive has no {min(unmatched)}", remedy, file=archive)
    return files


def place_inside(folder: Path, name: str, origin: Path | str) -> Path:
    """Where a file of that name goes, which is never outside `folder`."""
    if folder.resolve() not in (folder / name).resolve().parents:
        cause = f"{name!r} names no file inside the target folder"
        raise TreewiseError(cause, "Check the source.", file=origin)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / name


def _compression(path: File) -> str | None:
    from fsspec.utils import infer_compression

    return infer_compression(path.name)


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.Path]:
    names = sorted(entry.filename for entry in archive.infolist() if not entry.is_dir())
    return {name: zipfile.Path(archive, name) for name in names if not is_hidden(PurePath(name))}


def _only_member(archive: zipfile.ZipFile, path: File) -> zipfile.Path:
    members = _members(archive)
    names = [name for name in members if not re.match("(?i)readme|licen", members[name].name)]
    if len(names) != 1:
        raise TreewiseError(
            f"the archive holds {len(names)} files ({', '.join(names)[:200]})",
            "Unpack it, and give the one that you want.",
            file=str(path),
        )
    return members[names[0]]


@contextmanager
def _reading(path: File) -> Iterator[None]:
    try:
        yield
    except (OSError, *_DAMAGE) as error:
        if reason := getattr(error, "strerror", None):
            cause = f"the file cannot be read ({reason})"
            raise TreewiseError(cause, "Check the path.", file=str(path)) from None
        raise _damaged(path) from None
    except RuntimeError as error:
        if not re.search("password|compression method", str(error)):  # all that zipfile tells
            raise
        cause = "the archive is encrypted, or packed in a way that Python cannot read"
        raise TreewiseError(cause, "Unpack it.", file=str(path)) from None


def _damaged(path: File) -> TreewiseError:
    return TreewiseError("the file is truncated or damaged", "Replace it.", file=str(path))

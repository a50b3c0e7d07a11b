"""A dataset's files, from a mirror, the network or the user's own folder.

The workflow imports this module whenever it starts, so it loads nothing heavy.
"""

import glob
import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.common.files import atomic_folder, files_sha256
from treewise.config.data import Hosts, Source
from treewise.corpus.archives import extract_tar, place_inside


@dataclass(frozen=True)
class Fetched:
    root: Path
    sha256: str


def fetch(
    sources: Sequence[Source], target: Path, mirrors: Sequence[Path], hosts: Hosts
) -> Fetched:
    """Merge the sources' files into `target`. A supplied folder is left where it is."""
    if any(source.folder is not None for source in sources):
        if len(sources) > 1:
            raise TreewiseError(
                "a folder cannot be combined with other sources",
                "Put all the files in the folder, and give it as the only source.",
            )
        root, supplied = _supplied_files(sources[0])
        return Fetched(root, _verified(sources[0], root, supplied, str(root)))
    if override := os.environ.get("TREEWISE_MIRROR"):
        mirrors = [Path(folder) for folder in override.split(os.pathsep) if folder]
    mirrors = [mirror.expanduser() for mirror in mirrors]
    with atomic_folder(target) as partial:
        files: list[Path] = []
        for source in sources:
            obtain = _from_archive if source.repository and source.archive else _single_files
            obtained, origins = obtain(source, partial, mirrors, hosts)
            checksum = _verified(source, partial, obtained, ", ".join(origins))
            files += obtained
        if len(sources) != 1:
            checksum = files_sha256(partial, files)
    return Fetched(target, checksum)


def supplied_sha256(source: Source) -> str | None:
    """The checksum of a folder source's files, or None while they are not all there."""
    try:
        return files_sha256(*_supplied_files(source))
    except UnavailableError:
        return None


def matching_files(root: Path, pattern: str) -> list[Path]:
    """The files that a name or glob pattern stands for, in order."""
    if (root / pattern).is_file():
        return [root / pattern]
    # Unlike Path.glob, this follows linked folders and passes over hidden files such as `._x`.
    names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    return [root / name for name in sorted(names) if (root / name).is_file()]


def _supplied_files(source: Source) -> tuple[Path, list[Path]]:
    root, files = Path(source.folder or "").expanduser(), []
    remedy = f"{source.obtain} Put the files in {root}.".lstrip()
    if not root.is_dir():
        raise UnavailableError(f"the folder {root} does not exist", remedy)
    for pattern in source.paths:
        if not (found := matching_files(root, pattern)):
            raise UnavailableError(f"the folder {root} has no {pattern}", remedy)
        files += found
    if not (files := files or _all_files(root)):
        raise UnavailableError(f"the folder {root} is empty", remedy)
    return root, files


def _all_files(root: Path) -> list[Path]:
    """Those in hidden folders too, but not Git's own or the likes of `.DS_Store`."""
    files = []
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        files += [Path(folder, name) for name in names if not name.startswith(".")]
    return list(filter(Path.is_file, files))


def _verified(source: Source, root: Path, files: list[Path], origin: str) -> str:
    """Their checksum, provided that it is the source's."""
    checksum = files_sha256(root, files)
    if source.sha256 and checksum != source.sha256.lower():
        raise TreewiseError(
            f"the files have the checksum {checksum}, not {source.sha256}",
            "They are damaged or another version: replace them, or correct `sha256`.",
            file=origin,
        )
    return checksum


def _single_files(
    source: Source, folder: Path, mirrors: Sequence[Path], hosts: Hosts
) -> tuple[list[Path], list[str]]:
    """Returns the files and the places they came from."""
    if source.url:
        prefix = ""
        urls = {PurePosixPath(unquote(urlsplit(source.url).path)).name: source.url}
    else:
        prefix = f"{source.repository}/{source.commit}/"
        urls = {path: f"{hosts.files.rstrip('/')}/{quote(prefix + path)}" for path in source.paths}
    files, origins = [], []
    for name, url in urls.items():
        file = place_inside(folder, name, url)
        copies = (mirror / (prefix + name) for mirror in mirrors)
        if copy := next(filter(Path.is_file, copies), None):
            shutil.copyfile(copy, file)
        else:
            _download(source, url, file, prefix + name)
        files.append(file)
        origins.append(str(copy or url))
    return files, origins


def _from_archive(
    source: Source, folder: Path, mirrors: Sequence[Path], hosts: Hosts
) -> tuple[list[Path], list[str]]:
    name = f"{source.repository}/{source.commit}.tar.gz"
    for mirror in mirrors:
        if (copy := mirror / name).is_file():
            return extract_tar(copy, folder, source.paths), [str(copy)]
    url = f"{hosts.archives.rstrip('/')}/{source.repository}/tar.gz/{source.commit}"
    # Beside the target, because the system's temporary folder may be small.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        archive = Path(scratch) / "archive.tar.gz"
        _download(source, url, archive, name)
        try:
            return extract_tar(archive, folder, source.paths), [url]
        except TreewiseError as error:
            raise error.at(url) from None


def _download(source: Source, url: str, target: Path, name_in_mirror: str) -> None:
    by_hand = f"Or save {url} as {name_in_mirror} in the folder that TREEWISE_MIRROR names."
    if os.environ.get("TREEWISE_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        cause, remedy = "TREEWISE_OFFLINE is set", "Unset it."
    else:
        from treewise.corpus.download import download

        try:
            return download(url, target)
        except UnavailableError as error:
            cause, remedy = error.cause, error.remedy
    raise UnavailableError(
        f"it is in no mirror, and {cause}", f"{remedy} {by_hand} {source.obtain}".rstrip()
    )

"""XML files, loose or in a zip archive, as elements that know their line.

Expat is used directly, as it alone tells lines. No entity is expanded and nothing is fetched.
"""

import codecs
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from xml.parsers import expat

from treewise.common.errors import TreewiseError
from treewise.corpus.decoding import detect_encoding, open_file, open_text
from treewise.corpus.formats.request import Options, Request
from treewise.corpus.formats.tabular.plain import is_hidden

_DECLARED_ENCODING = re.compile(r"\s*<\?xml[^>]*encoding\s*=\s*[\"']([\w.-]+)")
_SAMPLE_BYTES = 20_000
_LARGEST_MEMBER = 200 << 20  # a small archive must not fill the memory
_UNREADABLE_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)


class MarkupOptions(Options):
    members: str | dict[str, str] = "*"  # the pattern of an archive's files, or one for each split


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    file: str
    line: int
    children: list["Element"] = field(default_factory=list)
    characters: list[str] = field(default_factory=list)  # its own, not its children's

    def every(self, tag: str) -> Iterator["Element"]:
        """In document order, itself included, and none that lies within another."""
        waiting = [self]
        while waiting:
            if (element := waiting.pop()).tag == tag:
                yield element
            else:
                waiting += reversed(element.children)

    def required(self, attribute: str) -> str:
        if not (value := self.attributes.get(attribute, "")).strip():
            raise self.error(f"<{self.tag}> has no `{attribute}`", "Add the attribute.")
        return value

    def error(self, cause: str, remedy: str) -> TreewiseError:
        return TreewiseError(cause, remedy, file=self.file, line=self.line)


def roots(request: Request, options: MarkupOptions) -> Iterator[tuple[str, Element]]:
    """Each file's name and top element. An archive gives the `.xml` files that match `members`."""
    encoding, members = options.encoding, options.members
    if isinstance(members, dict):
        if request.split not in members:
            raise TreewiseError(f"the option `members` lacks {request.split!r}", "Add its pattern.")
        members = members[request.split]
    for path in request.files:
        if not _is_archive(path):
            yield request.name(path), _parsed(path, encoding, str(path))
            continue
        if not (found := [m for m in _xml_members(path) if fnmatchcase(m.filename, members)]):
            raise TreewiseError(
                f"the archive has no .xml file that matches {members}", "Check it.", file=path
            )
        folders = sorted({f"{PurePosixPath(member.filename).parent}/" for member in found})
        if members == "*" and len(folders) > 1:
            request.note(f"read as one set, from the archive's folders {', '.join(folders)}")
        for member, copy in _unpacked(path, found):
            yield member.filename, _parsed(copy, encoding, f"{path}/{member.filename}")


def beginnings(path: Path, count: int) -> list[str]:
    """The ASCII at the start of a file, or of an archive's first files, in whatever encoding."""
    if _is_archive(path):
        with _archive(path) as archive:
            members = _xml_members(path)[:count]
            starts = [archive.open(member).read(_SAMPLE_BYTES) for member in members]
    else:
        with open_file(path, "rb") as stream:
            starts = [stream.read(_SAMPLE_BYTES)]
    return [start.replace(b"\0", b"").decode("ascii", "ignore") for start in starts]


def _is_archive(path: Path) -> bool:
    """By its name too, so that a truncated one is called that."""
    return path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)


def _xml_members(path: Path) -> list[zipfile.ZipInfo]:
    with _archive(path) as archive:
        members = sorted(archive.infolist(), key=lambda member: member.filename)
    names = (PurePosixPath(member.filename.lower()) for member in members)
    return [
        member
        for member, name in zip(members, names, strict=True)
        if name.suffix == ".xml" and not is_hidden(name) and not member.is_dir()
    ]


def _unpacked(path: Path, members: list[zipfile.ZipInfo]) -> Iterator[tuple[zipfile.ZipInfo, Path]]:
    """Each in turn in one scratch file, so that it is decoded as any other file is."""
    with _archive(path) as archive, tempfile.TemporaryDirectory(prefix="treewise-") as folder:
        copy = Path(folder, "member.xml")
        for member in members:
            if member.file_size > _LARGEST_MEMBER:
                cause = f"{member.filename} has over {_LARGEST_MEMBER >> 20} MB"
                raise TreewiseError(cause, "Unpack the archive, and give the folder.", file=path)
            with archive.open(member) as source, copy.open("wb") as target:
                shutil.copyfileobj(source, target)
            yield member, copy


@contextmanager
def _archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except _UNREADABLE_ARCHIVE as error:
        raise TreewiseError(
            f"the archive cannot be read ({error})", "Replace it, or unpack it.", file=path
        ) from None


def declared_encoding(path: Path) -> str | None:
    """None where the bytes are Unicode, since editors leave a declaration as it was."""
    if detect_encoding(path).startswith("utf"):
        return None
    with suppress(LookupError):
        if declaration := _DECLARED_ENCODING.match("".join(beginnings(path, 1))):
            name = codecs.lookup(declaration[1]).name
            return None if name.startswith(("utf", "ascii")) else name
    return None


def _parsed(path: Path, encoding: str | None, shown: str) -> Element:
    try:
        with open_text(path, encoding or declared_encoding(path)) as stream:
            content = stream.read()
    except TreewiseError as error:
        raise error.at(shown, error.line) from None
    markup = content.lstrip("\ufeff \t\r\n")  # Expat allows nothing before the declaration
    blank_lines = content.count("\n", 0, len(content) - len(markup))
    parser, opened = expat.ParserCreate(), [Element("", {}, shown, 0)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, shown, blank_lines + parser.CurrentLineNumber)
        opened[-1].children.append(element)
        opened.append(element)

    def refuse_entity(name: str, *_: object) -> None:
        raise TreewiseError(
            f"the file has an entity of its own, {name[:40]!r}, and these are never expanded",
            "Write its text out, and remove the <!DOCTYPE>.",
            file=shown,
            line=blank_lines + parser.CurrentLineNumber,
        )

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: opened.pop()
    parser.CharacterDataHandler = lambda text: opened[-1].characters.append(text)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(markup, True)
    except expat.ExpatError as error:
        raise TreewiseError(
            f"the XML is broken at column {error.offset + 1} ({expat.ErrorString(error.code)})",
            "Close every tag, and write & as &amp; and < as &lt;.",
            file=shown,
            line=blank_lines + error.lineno,
        ) from None
    return opened[0].children[0]

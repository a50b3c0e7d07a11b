"""Texts without columns: one a line, or one a file in a folder for each class."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import TextIO

from treewise.corpus.decoding import open_text
from treewise.corpus.formats.tabular.table import Job, Layout, Row, Table
from treewise.corpus.formats.tabular.values import MAX_CHARACTERS
from treewise.errors import TreewiseError

_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


def lines_table(stream: TextIO) -> Table:
    stream.seek(0)
    texts = enumerate((text.removeprefix("\ufeff").rstrip("\r\n") for text in stream), 1)
    rows = (Row({"text": text}, line) for line, text in texts if text.strip())
    return Table(Layout("plain text", stream.encoding), rows)


def visible(folder: Path, paths: Iterable[Path]) -> list[Path]:
    """The files, in order, without those that operating systems leave behind."""
    return [p for p in sorted(paths) if p.is_file() and not is_hidden(p.relative_to(folder))]


def is_hidden(name: PurePath) -> bool:
    return any(part.startswith(".") or part.lower() in _SYSTEM_FILES for part in name.parts)


def folder_table(folder: Path, paths: Iterable[Path], job: Job) -> Table:
    if job.task == "pair":
        raise TreewiseError("a folder cannot give pairs of texts", "Use a table with two columns.")
    if job.options.group_column and job.options.labelled:
        raise TreewiseError("a folder has no columns", "Leave out --group-column, or use a table.")
    files = visible(folder, paths)
    if job.options.labelled:
        loose = [path.name for path in files if path.parent == folder]
        files = [path for path in files if path.parent != folder]
        if not files:
            raise TreewiseError(
                "the folder has no subfolder with files",
                "Give a table, or a folder with a subfolder of text files for each class.",
            )
        if loose:
            job.note(f"left out, being in no class's folder: {', '.join(loose)}")
    return Table(Layout("folder per class", job.options.encoding), _file_rows(folder, files, job))


def _file_rows(folder: Path, files: list[Path], job: Job) -> Iterator[Row]:
    for path in files:
        name = path.relative_to(folder)
        try:
            with open_text(path, job.options.encoding) as stream:
                text = stream.read(MAX_CHARACTERS + 1)
            if len(text) > MAX_CHARACTERS:
                raise TreewiseError(
                    f"the text is over the limit of {MAX_CHARACTERS:,} characters",
                    "Split or shorten it.",
                )
        except TreewiseError as error:
            yield Row(error, error.line, file=path)
        else:
            yield Row({"id": name.as_posix(), "text": text, "label": name.parts[0]}, file=path)

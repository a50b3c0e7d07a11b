"""Texts without columns: one a line, or one a file in a folder for each class."""

import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

from treewise.common.errors import TreewiseError
from treewise.corpus.archives import is_hidden
from treewise.corpus.decoding import open_text
from treewise.corpus.formats.lines import filled_lines
from treewise.corpus.formats.tabular.table import SAMPLE_ROWS, Context, Layout, Row, TableFile
from treewise.corpus.formats.tabular.values import MAX_CHARACTERS

LABEL_FIRST = "lines of a label and a text"
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+)\s*,?\s*")
_SEPARATED = re.compile(r'[,;|"\t]')
_SPLITS = {"train", "training", "dev", "val", "valid", "validation", "test", "testing", "eval"}


def lines_table(stream: TextIO) -> TableFile:
    rows = (Row({"text": text}, line) for line, text in filled_lines(stream))
    return TableFile(Layout("plain text", stream.encoding), rows)


def is_fasttext(stream: TextIO) -> bool:
    return any(_FASTTEXT_LABEL.search(text) for _, text in islice(filled_lines(stream), 1))


def fasttext_table(stream: TextIO) -> TableFile:
    rows = (
        Row({"label": _FASTTEXT_LABEL.findall(text), "text": _FASTTEXT_LABEL.sub("", text)}, line)
        for line, text in filled_lines(stream)
    )
    return TableFile(Layout("fastText", stream.encoding), rows)


def has_labels_first(stream: TextIO) -> bool:
    """Whether the first words are few, and do not simply begin sentences."""
    lines = [text.split(maxsplit=1) for _, text in islice(filled_lines(stream), SAMPLE_ROWS)]
    if not lines or min(map(len, lines)) < 2 or any(_SEPARATED.search(a) for a, _ in lines):
        return False
    like_prose = sum(a.isalpha() and a.istitle() and rest[:1].islower() for a, rest in lines)
    return 1 < len({first for first, _ in lines}) <= len(lines) / 2 and like_prose <= len(lines) / 2


def label_first_table(stream: TextIO) -> TableFile:
    rows = (
        Row(dict(zip(("label", "text"), text.split(maxsplit=1), strict=False)), line)
        for line, text in filled_lines(stream)
    )
    return TableFile(Layout(LABEL_FIRST, stream.encoding), rows)


def visible(folder: Path, paths: Iterable[Path]) -> list[Path]:
    """The files, in order, without those that operating systems leave behind."""
    return [p for p in sorted(paths) if p.is_file() and not is_hidden(p.relative_to(folder))]


def folder_table(folder: Path, paths: Iterable[Path], context: Context) -> TableFile:
    if context.task == "pair":
        raise TreewiseError("a folder cannot give pairs of texts", "Use a table with two columns.")
    if context.options.group_column and context.options.labelled:
        raise TreewiseError("a folder has no columns", "Leave out --group-column, or use a table.")
    files = visible(folder, paths)
    if context.options.labelled:
        loose = [path.name for path in files if path.parent == folder]
        files = [path for path in files if path.parent != folder]
        if not files:
            raise TreewiseError(
                "the folder has no subfolder with files",
                "Give a table, or a folder with a subfolder of text files for each class.",
            )
        classes = sorted({path.relative_to(folder).parts[0] for path in files})
        if {name.lower() for name in classes} <= _SPLITS and not context.options.exact_labels:
            train = next((n for n in classes if n.lower().startswith("train")), classes[0])
            raise TreewiseError(
                f"its folders ({', '.join(classes)}) are splits, not classes",
                f"Give each apart, as in --train {shlex.quote(str(folder / train))}.",
            )
        if loose:
            context.note(f"left out, being in no class's folder: {', '.join(loose)}")
    return TableFile(
        Layout("folder per class", context.options.encoding), _file_rows(folder, files, context)
    )


def _file_rows(folder: Path, files: list[Path], context: Context) -> Iterator[Row]:
    for path in files:
        name = path.relative_to(folder)
        try:
            with open_text(path, context.options.encoding) as stream:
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

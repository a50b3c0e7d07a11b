"""Which format a file or folder has. Whatever is no known corpus format is a table."""

import re
from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.corpus.decoding import open_text
from treewise.corpus.formats.markup import beginnings
from treewise.corpus.formats.tabular.folders import visible

TABLE = "table"
_SAMPLE_CHARACTERS = 20_000
_ENDINGS = {"brat": ".ann", "conllu": ".conllu", "conll2012": "gold_conll"}
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet")
# How each format begins, in the order in which they are tried.
_BEGINNINGS = {
    "tacred": r'(?s)\[?\s*\{(?=.*"(token|tokens|words)"\s*:)(?=.*"(subj|subject|head)_start"\s*:)',
    "semeval": r'\d+[ \t]+"(?=[^\t\n]*< *[eE]1 *>)[^\t\n]*"[ \t]*(\n|$)',
    "conll2012": r"#begin document",
    "conllu": r"(#.*\n\s*)*1(-\d+)?(\t[^\t\n]*){9}(\n|$)",
    "conll2005": r"\S+[ \t]+\S+[ \t]+(\([^\s(*]+)+\*\)*[ \t]+\S+[ \t]+\S",
    "sst": r"(\(\d\s+){2,}[^\s()]",
    "brackets": r"(\([^\s()]*\s*){2}[^\n]*\n?\s*\(",
}
# What each XML format has near its beginning.
MARKUP = {
    "ddi": r"<sentence\s[^>]*\btext\s*=",
    "aspects": r"<aspectTerm|<sentence\b[^>]*>\s*<text\b",
}
_SAMPLE_FILES = 5


def recognise(path: Path, encoding: str | None) -> str:
    names = [file.name.lower() for file in contents(path)]
    for name, ending in _ENDINGS.items():
        if any(found.endswith(ending) for found in names):
            return name
    if path.suffix.lower() not in _TABLE_ENDINGS and (markup := _markup_format(path)):
        return markup
    if path.is_dir() or path.suffix.lower() in _TABLE_ENDINGS:
        return TABLE
    start = beginning(path, encoding)
    return next((name for name, first in _BEGINNINGS.items() if re.match(first, start)), TABLE)


def _markup_format(path: Path) -> str | None:
    files = [f for f in contents(path) if f == path or f.suffix.lower() == ".xml"]
    starts = (start for file in files[:_SAMPLE_FILES] for start in beginnings(file, _SAMPLE_FILES))
    for start in filter(lambda start: start.lstrip().startswith("<"), starts):
        for name, tags in MARKUP.items():
            if re.search(tags, start):
                return name
    return None


def files_of(path: Path, format: str) -> list[Path]:
    """What the format's reader is given. A table's reader takes a folder as it is."""
    if format == TABLE or not path.is_dir():
        return [path]
    files, ending = contents(path), ".xml" if format in MARKUP else _ENDINGS.get(format, "")
    return [file for file in files if file.name.lower().endswith(ending)] or files


def beginning(path: Path, encoding: str | None) -> str:
    """The first lines, with LF for line ends. Empty for what is no text: its reader says why."""
    try:
        with open_text(path, encoding) as stream:
            return re.sub("\r\n?", "\n", stream.read(_SAMPLE_CHARACTERS)).lstrip("\ufeff \t\n")
    except TreewiseError:
        return ""


def contents(path: Path) -> list[Path]:
    return visible(path, path.rglob("*")) if path.is_dir() else [path]

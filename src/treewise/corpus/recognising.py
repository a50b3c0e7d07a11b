"""Which format a file or folder has. Whatever is no known corpus format is a table."""

import re
from pathlib import Path

from treewise.corpus.decoding import open_text
from treewise.corpus.formats.tabular.plain import visible
from treewise.errors import TreewiseError

TABLE = "table"
_SAMPLE_CHARACTERS = 20_000
_ENDINGS = {"brat": ".ann", "conllu": ".conllu", "conll2012": "gold_conll"}
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet")
# How each format begins, in the order in which they are tried.
_BEGINNINGS = {
    "tacred": r'(?s)\[?\s*\{(?=.*"token"\s*:)(?=.*"subj_start"\s*:)',
    "semeval": r'\d+[ \t]+"(?=[^\t\n]*<e1>)[^\t\n]*"[ \t]*(\n|$)',
    "conll2012": r"#begin document",
    "conllu": r"(#.*\n\s*)*1(-\d+)?(\t[^\t\n]*){9}(\n|$)",
    "conll2005": r"\S+[ \t]+\S+[ \t]+(\([^\s(*]+)+\*\)*[ \t]+\S+[ \t]+\S",
    "sst": r"(\(\d\s+){2,}[^\s()]",
    "brackets": r"(\([^\s()]*\s*){2}[^\n]*\n?\s*\(",
}


def recognise(path: Path, encoding: str | None) -> str:
    names = [file.name.lower() for file in _contents(path)]
    for name, ending in _ENDINGS.items():
        if any(found.endswith(ending) for found in names):
            return name
    if path.is_dir() or path.suffix.lower() in _TABLE_ENDINGS:
        return TABLE
    start = beginning(path, encoding)
    return next((name for name, first in _BEGINNINGS.items() if re.match(first, start)), TABLE)


def files_of(path: Path, format: str) -> list[Path]:
    """What the format's reader is given. A table's reader takes a folder as it is."""
    if format == TABLE or not path.is_dir():
        return [path]
    files = _contents(path)
    return [file for file in files if file.name.lower().endswith(_ENDINGS.get(format, ""))] or files


def beginning(path: Path, encoding: str | None) -> str:
    """The first lines, with LF for line ends. Empty for what is no text: its reader says why."""
    try:
        with open_text(path, encoding) as stream:
            return re.sub("\r\n?", "\n", stream.read(_SAMPLE_CHARACTERS)).lstrip("\ufeff \t\n")
    except TreewiseError:
        return ""


def _contents(path: Path) -> list[Path]:
    return visible(path, path.rglob("*")) if path.is_dir() else [path]

"""What lies beside the page. Whatever a step writes there is linked, and its tables are shown."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("js-default")  # with tables, and without raw HTML
_BOOKKEEPING = ("recipe.json", "corpus.json", "finished")
_FORMATS = {".md": "Markdown", ".tex": "LaTeX", ".bib": "BibTeX", ".txt": "text"}


@dataclass(frozen=True)
class Item:
    """One table, figure or other file, in all its formats."""

    folder: str
    name: str
    links: dict[str, str]  # from each format to its address
    title: str = ""  # only a table that people read has these two
    html: str = ""

    @property
    def anchor(self) -> str:
        return f"{self.folder}-{self.name}"

    @property
    def dataset(self) -> str:
        """Empty, unless its name is of the form `WHAT--DATASET`."""
        return self.name.partition("--")[2]


def items_in(folders: Iterable[Path], page: Path) -> list[Item]:
    found = []
    for folder in folders:
        files = (file for file in folder.glob("[!.]*") if file.name not in _BOOKKEEPING)
        ordered = sorted(filter(Path.is_file, files), key=lambda file: (_name(file), file))
        for name, formats in groupby(ordered, key=_name):
            links = {_format(file): address(file, page) for file in formats}
            shown = _table(folder / f"{name}.md") if "Markdown" in links else ()
            found.append(Item(folder.name, name, links, *shown))
    return found


def address(file: Path, page: Path) -> str:
    """Relative, so that a study can be moved."""
    return quote(Path(os.path.relpath(file, page.parent)).as_posix())


def _name(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem


def _format(file: Path) -> str:
    suffix = file.name.removeprefix(_name(file))
    return _FORMATS.get(suffix, suffix.removeprefix(".").upper() or "file")


def _table(file: Path) -> tuple[str, str]:
    """Its title as text, and the rest as HTML."""
    tokens = _MARKDOWN.parse(file.read_text(encoding="utf-8"))
    title = file.stem
    if tokens and tokens[0].type == "heading_open":
        title = "".join(part.content for part in tokens[1].children or ())
        tokens = tokens[3:]
    return title, _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})

"""The readers. A new format is a module with `read(request)` and a line in FORMATS."""

from collections.abc import Callable, Iterator
from importlib import import_module

from treewise.corpus.formats.request import Request
from treewise.corpus.records import Example
from treewise.errors import TreewiseError

FORMATS: dict[str, str] = {
    "aligned": "aligned:read",
    "brackets": "bracketed:read",
    "brat": "brat:read",
    "conll2005": "conll2005:read",
    "conll2012": "conll2012:read",
    "conllu": "universal:read",
    "delimited": "delimited:read",
    "ewt": "ewt:read",
    "gum": "gum:read",
    "semeval": "semeval:read",
    "sst": "bracketed:read_sst",
    "table": "tabular:read",
    "tacred": "tacred:read",
}


def reader(name: str) -> Callable[[Request], Iterator[Example]]:
    if name not in FORMATS:
        raise TreewiseError(f"there is no format {name!r}", f"Use one of: {', '.join(FORMATS)}.")
    module, function = FORMATS[name].split(":")
    return getattr(import_module(f"{__name__}.{module}"), function)

"""The readers. A new format is a module with `read(request)` and a line in config/formats.py."""

from collections.abc import Callable, Iterator
from importlib import import_module

from treewise.common.errors import TreewiseError
from treewise.config.formats import FORMATS
from treewise.corpus.formats.request import Request
from treewise.corpus.records import Example


def reader(name: str) -> Callable[[Request], Iterator[Example]]:
    if name not in FORMATS:
        raise TreewiseError(f"there is no format {name!r}", f"Use one of: {', '.join(FORMATS)}.")
    module, function = FORMATS[name].split(":")
    examples = getattr(import_module(f"{__name__}.{module}"), function)

    def read(request: Request) -> Iterator[Example]:
        yield from examples(request)
        request.note_counts()

    return read

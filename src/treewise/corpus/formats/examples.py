"""Examples as `treewise.corpus.storage` keeps them; `train` and `compare` store a user's so."""

from collections.abc import Iterator

from treewise.common.tasks import TASKS
from treewise.corpus.formats.request import Options, Request
from treewise.corpus.records import Example
from treewise.corpus.storage import read_examples


def read(request: Request) -> Iterator[Example]:
    request.accept(Options, *TASKS)
    for path in request.files:
        yield from read_examples(path)

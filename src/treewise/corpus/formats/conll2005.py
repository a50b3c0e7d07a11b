"""CoNLL-2005: word, tag, parse bit, entities, (sense), target, and a column for each predicate."""

from collections.abc import Iterator

from treewise.corpus.formats.columns import read_columns
from treewise.corpus.formats.request import Options, Request
from treewise.corpus.formats.spans import role_example
from treewise.corpus.records import Example

_SENSE_OR_TARGET = 4


def read(request: Request) -> Iterator[Example]:
    options = request.accept(Options, "srl", "role")
    with request.tally() as count:
        for path in request.files:
            for sentence in read_columns(path, options.encoding, at_least=5):
                text, cells = sentence.text(words=0, tags=1, parse=2), sentence.cells
                first = _SENSE_OR_TARGET + 1
                if first < len(cells) and not any("*" in cell for cell in cells[first]):
                    first += 1
                propositions = sentence.propositions(range(first, len(cells)), count)
                key = f"{request.name(path)}:{sentence.lines[0]}"
                yield role_example(key, text, propositions, request.task)

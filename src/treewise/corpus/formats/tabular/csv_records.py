"""The records of separated text, each with its first line. A broken one costs no other."""

import csv
from collections import deque
from collections.abc import Iterator
from typing import TextIO

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.lines import filled_lines

# Far above the limit on texts, which is checked later with a better message.
_FIELD_LIMIT = 10_000_000


def records(
    stream: TextIO, separator: str, quoting: bool, spaced: bool = False
) -> Iterator[tuple[int, list[str] | TreewiseError]]:
    """`spaced` says that a space follows each separator, before any quotation mark."""
    if not quoting:
        yield from ((line, text.split(separator)) for line, text in filled_lines(stream))
        return
    csv.field_size_limit(max(csv.field_size_limit(), _FIELD_LIMIT))
    stream.seek(0)
    taken: list[str] = []
    again: deque[str] = deque()

    def next_line() -> str:
        taken.append(again.popleft() if again else stream.readline())
        # Files joined with `cat` keep a byte-order mark at the start of each part.
        return taken[-1] and (taken[-1].removeprefix("\ufeff") or "\n")

    line = 1
    while True:
        lines = iter(next_line, "")
        try:
            for row in csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True):
                yield line, row
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            cause = "a field opens with a quotation mark but does not end with one"
            remedy = (
                'Quote the whole field and double the marks inside it (""), or pass --no-quoting '
                "if quotation marks are ordinary characters in this file."
            )
            yield line, TreewiseError(cause, remedy)
            # An open quote swallows the rows after it, which may be sound.
            again.extendleft(reversed([text for text in taken[1:] if text]))
            line += 1
            taken.clear()

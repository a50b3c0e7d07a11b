"""The records of separated text, each with its first line. A broken one costs no other."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from treewise.common.errors import TreewiseError

# Far above the limit on texts, which is checked later with a better message.
_FIELD_LIMIT = 10_000_000


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoting: bool
    spaced: bool = False  # a space follows each separator


def records(stream: TextIO, dialect: Dialect) -> Iterator[tuple[int, list[str] | TreewiseError]]:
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
        reader = csv.reader(
            iter(next_line, ""),
            delimiter=dialect.separator,
            quoting=csv.QUOTE_MINIMAL if dialect.quoting else csv.QUOTE_NONE,
            skipinitialspace=dialect.spaced,
            strict=True,
        )
        try:
            for cells in reader:
                yield line, cells
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            yield line, _broken(error)
            # An open quote swallows the rows after it, which may be sound.
            again.extendleft(reversed([text for text in taken[1:] if text]))
            line += 1
            taken.clear()


def _broken(error: csv.Error) -> TreewiseError:
    if "limit" in str(error):
        return TreewiseError(
            f"a field has more than {_FIELD_LIMIT:,} characters",
            "Shorten it, or look for a quotation mark that is never closed.",
        )
    return TreewiseError(
        "a field opens with a quotation mark but does not end with one",
        'Quote the whole field and double the marks inside it (""), or pass --no-quoting '
        "if quotation marks are ordinary characters in this file.",
    )

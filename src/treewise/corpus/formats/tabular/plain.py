"""Texts without columns, one a line."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby, islice
from operator import itemgetter
from typing import TextIO

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.lines import filled_lines
from treewise.corpus.formats.marks import PLACEHOLDER
from treewise.corpus.formats.tabular.table import SAMPLE_ROWS, Layout, Row, TableFile

PLAIN, FASTTEXT, LABEL_FIRST = "plain text", "fastText", "lines of a label and a text"
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+)\s*,?\s*")
_SEPARATED = re.compile(r'[,;|"\t]')
_PLACEHOLDER_FIELDS = ("text", "e1", "label")


def lines_table(stream: TextIO, kind: str) -> TableFile:
    rows = (Row(_values(text, kind), line) for line, text in filled_lines(stream))
    return TableFile(Layout(kind, stream.encoding), rows)


def _values(line: str, kind: str) -> dict[str, object]:
    if kind == FASTTEXT:
        return {"label": _FASTTEXT_LABEL.findall(line), "text": _FASTTEXT_LABEL.sub("", line)}
    if kind == LABEL_FIRST:
        return dict(zip(("label", "text"), line.split(maxsplit=1), strict=False))
    return {"text": line}


def is_fasttext(stream: TextIO) -> bool:
    return any(_FASTTEXT_LABEL.search(text) for _, text in islice(filled_lines(stream), 1))


def has_labels_first(stream: TextIO) -> bool:
    """Whether the first words are few, and do not simply begin sentences."""
    lines = [text.split(maxsplit=1) for _, text in islice(filled_lines(stream), SAMPLE_ROWS)]
    if not lines or min(map(len, lines)) < 2 or any(_SEPARATED.search(a) for a, _ in lines):
        return False
    like_prose = sum(a.isalpha() and a.istitle() and rest[:1].islower() for a, rest in lines)
    return 1 < len({first for first, _ in lines}) <= len(lines) / 2 and like_prose <= len(lines) / 2


def has_placeholders(stream: TextIO) -> bool:
    """Whether the first sentence has `$T$`, and the next line is not another such."""
    return [PLACEHOLDER in text for _, text in islice(filled_lines(stream), 2)] == [True, False]


def placeholder_table(stream: TextIO) -> TableFile:
    """Aspect sentiment in three lines: a sentence with `$T$`, its aspect, and the polarity."""

    def rows() -> Iterator[Row]:
        starts = accumulate(PLACEHOLDER in text for _, text in lines)
        for _, record in groupby(zip(starts, lines, strict=True), key=itemgetter(0)):
            numbers, texts = zip(*(line for _, line in record), strict=True)
            if len(texts) > len(_PLACEHOLDER_FIELDS):
                cause = f"this sentence lacks {PLACEHOLDER}"
                yield Row(TreewiseError(cause, "Write it in the aspect's place."), numbers[3])
            else:
                yield Row(dict(zip(_PLACEHOLDER_FIELDS, texts, strict=False)), numbers[0])

    lines = list(filled_lines(stream))
    return TableFile(Layout(f"sentences with {PLACEHOLDER}", stream.encoding), rows())

"""SemEval-2010 Task 8: a numbered sentence with marked nominals, its label, and a comment."""

import re
from collections.abc import Iterator

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.lines import located, numbered_lines
from treewise.corpus.formats.marks import has_marks, unmarked
from treewise.corpus.formats.offsets import trimmed
from treewise.corpus.formats.request import Options, Request
from treewise.corpus.records import Example, Instance, Span, Text

_SENTENCE = re.compile(r'\s*(\d+)\s+"(.*)"\s*')
_COMMENT = re.compile(r"\s*Comment\s*(:|$)")


def read(request: Request) -> Iterator[Example]:
    options = request.accept(Options, "relation")
    for path in request.files:
        filled = numbered_lines(path, options.encoding)
        lines = (line for line in filled if not _COMMENT.match(line[1]))
        if not request.labelled:
            lines = (line for line in lines if not _is_label(line[1]))
        for number, line in lines:
            with located(path, number):
                if not (record := _SENTENCE.fullmatch(line)):
                    raise TreewiseError(
                        "a record does not begin here",
                        "Write a number, a tab and the sentence in double quotes.",
                    )
                text, spans = _nominals(record[2].strip())
                label = next(lines, (0, ""))[1].strip() if request.labelled else None
                if label is not None and not _is_label(label):
                    raise TreewiseError(
                        "no label follows the sentence",
                        "Add a line such as Cause-Effect(e1,e2). The official test file with "
                        "labels is TEST_FILE_FULL.TXT.",
                    )
            yield Example(record[1], (text,), (Instance(label, spans),))


def _is_label(line: str) -> bool:
    return bool(line) and '"' not in line and not has_marks(line)


def _nominals(sentence: str) -> tuple[Text, tuple[Span, ...]]:
    raw, marked = unmarked(sentence)
    spans = tuple(trimmed(raw, [span]) for span in marked.values())
    if len(spans) != 2 or any(start >= end for start, end in spans):
        cause = "the sentence needs one <e1>..</e1> and one <e2>..</e2>, each around some text"
        raise TreewiseError(cause, "Correct the marks.")
    return Text(raw), spans

"""SemEval-2010 Task 8: a numbered sentence with marked nominals, its label, and a comment."""

import re
from collections.abc import Iterator

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.lines import located, numbered_lines
from treewise.corpus.formats.request import Options, Request
from treewise.corpus.records import Example, Instance, Span, Text

_SENTENCE = re.compile(r'\s*(\d+)\s+"(.*)"\s*')
_LABEL = re.compile(r"[\w-]+(\((e1,e2|e2,e1)\))?")
_MARK = re.compile(r"</?e[12]>")


def read(request: Request) -> Iterator[Example]:
    options = request.accept(Options, "relation")
    for path in request.files:
        lines = (
            (number, line)
            for number, line in numbered_lines(path, options.encoding)
            if not line.lstrip().startswith("Comment")
        )
        if not request.labelled:
            lines = (line for line in lines if not _LABEL.fullmatch(line[1].strip()))
        for number, line in lines:
            with located(path, number):
                if not (record := _SENTENCE.fullmatch(line)):
                    raise TreewiseError(
                        "a record does not begin here",
                        "Write a number, a tab and the sentence in double quotes.",
                    )
                text, spans = _unmarked(record[2].strip())
                label = next(lines, (0, ""))[1].strip() if request.labelled else None
                if label is not None and not _LABEL.fullmatch(label):
                    raise TreewiseError(
                        "no label follows the sentence",
                        "Add a line such as Cause-Effect(e1,e2). The official test file with "
                        "labels is TEST_FILE_FULL.TXT.",
                    )
            yield Example(record[1], (text,), (Instance(label, spans),))


def _unmarked(sentence: str) -> tuple[Text, tuple[Span, ...]]:
    marks = _MARK.findall(sentence)
    if sorted(marks) != ["</e1>", "</e2>", "<e1>", "<e2>"]:
        raise TreewiseError(
            "the sentence needs one <e1>..</e1> and one <e2>..</e2>", "Correct the marks."
        )
    raw = _MARK.sub("", sentence)
    offset = {mark: len(_MARK.sub("", sentence[: sentence.index(mark)])) for mark in marks}
    spans = []
    for name in ("e1", "e2"):
        start, end = offset[f"<{name}>"], offset[f"</{name}>"]
        if not (nominal := raw[start:end].strip()):
            raise TreewiseError(f"<{name}>..</{name}> encloses no text", "Correct the marks.")
        start = raw.index(nominal, start)
        spans.append((start, start + len(nominal)))
    return Text(raw), tuple(spans)

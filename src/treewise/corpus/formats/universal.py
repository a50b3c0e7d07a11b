"""CoNLL-U, the format of Universal Dependencies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.corpus.decoding import read_lines
from treewise.corpus.dependencies import without_placeholders
from treewise.corpus.formats.lines import Line, blocks, located
from treewise.corpus.formats.request import Options, Request
from treewise.corpus.records import ROOT, Example, Instance, Text, check_heads, text_from_words

_NONE = "_"


@dataclass(frozen=True)
class Sentence:
    line: int
    comments: dict[str, str]
    text: Text
    misc: list[Line]  # each word's last column


def read(request: Request) -> Iterator[Example]:
    """A `# label =` comment begins an example. Under `# newdoc` it may have more sentences."""
    options = request.accept(Options, "document")
    for path in request.files:
        documents: list[list[Sentence]] = []
        for sentence in read_sentences(path, options.encoding):
            if sentence.comments.get("label"):
                documents.append([sentence])
            elif documents and _is_newdoc(documents[-1][0]) and not _is_newdoc(sentence):
                documents[-1].append(sentence)
            elif not request.labelled:
                documents.append([sentence])
            else:
                raise TreewiseError(
                    "the sentence has no label",
                    "Add a comment `# label = ...`. A document of several sentences has it "
                    "once, after `# newdoc`.",
                    file=path,
                    line=sentence.line,
                )
        texts = [_joined([sentence.text for sentence in document]) for document in documents]
        if headless := sum(text.heads is None for text in texts):
            request.note(f"texts with `_` for heads: {headless:,}; all the texts will be parsed")
        for document, text in zip(
            documents, without_placeholders(texts, request.note), strict=True
        ):
            instance = Instance(document[0].comments.get("label"))
            yield Example(f"{request.name(path)}:{document[0].line}", (text,), (instance,))


def read_sentences(path: Path, encoding: str | None) -> Iterator[Sentence]:
    """The syntactic words of each sentence, without multiword tokens and empty nodes."""
    comments: dict[str, str] = {}
    for block in blocks(read_lines(path, encoding)):
        rows: list[list[str]] = []
        misc = []
        for number, line in block:
            if line.startswith("#"):
                key, _, value = line[1:].partition("=")
                comments[key.strip().lower()] = value.strip()
                continue
            fields = [field.strip() for field in line.strip().split("\t")]
            if "-" not in fields[0] and "." not in fields[0]:
                if problem := _problem(fields, len(rows) + 1):
                    raise TreewiseError(*problem, file=path, line=number)
                rows.append(fields)
                misc.append((number, fields[9]))
        if rows:
            with located(path, misc[0][0]):
                text = _text(rows)
            yield Sentence(misc[0][0], comments, text, misc)
            comments = {}


def _problem(fields: list[str], word: int) -> tuple[str, str] | None:
    if len(fields) != 10:
        return f"the line has {len(fields)} column(s), not 10", "Separate the columns with tabs."
    if fields[0] != str(word):
        return (
            f"the word is numbered {fields[0]!r}, not {word}",
            "Number the words from 1, and end each sentence with a blank line.",
        )
    if not fields[1]:
        return "the word is empty", "Fill it in."
    if not fields[6].isdecimal() and fields[6] != _NONE:
        return f"the head {fields[6]!r} is no word number", "Give each word a head, 0 for the root."
    return None


def _text(rows: list[list[str]]) -> Text:
    _, words, _, universal_tags, tags, _, numbers, deprels, *_ = zip(*rows, strict=True)
    pos = universal_tags if set(tags) == {_NONE} else tags
    text = replace(text_from_words(words), sentence_starts=(0,), pos=pos)
    if set(numbers) == {_NONE}:
        return text
    if _NONE in numbers:
        cause = f"word {numbers.index(_NONE) + 1} of this sentence has no head, and others have"
        raise TreewiseError(cause, "Give each word a head, 0 for the root, or give all `_`.")
    heads = tuple(int(number) - 1 for number in numbers)
    check_heads(heads)
    return replace(text, heads=heads, deprels=deprels)


def _is_newdoc(sentence: Sentence) -> bool:
    return "newdoc" in sentence.comments or "newdoc id" in sentence.comments


def _joined(texts: Sequence[Text]) -> Text:
    *starts, _ = accumulate((len(text.words) for text in texts), initial=0)
    joined = replace(
        text_from_words([word for text in texts for word in text.words]),
        sentence_starts=tuple(starts),
        pos=tuple(tag for text in texts for tag in text.pos or ()),
    )
    if not all(text.heads for text in texts):
        return joined
    return replace(
        joined,
        heads=tuple(
            ROOT if head == ROOT else start + head
            for start, text in zip(starts, texts, strict=True)
            for head in text.heads or ()
        ),
        deprels=tuple(deprel for text in texts for deprel in text.deprels or ()),
    )

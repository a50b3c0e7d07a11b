"""The GUM corpus: its entities or OntoGUM's coreference, with both kinds of tree.

A split's file is `splits.md`, which lists the documents under the split's name.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.corpus.brackets import parse_brackets, unescape
from treewise.corpus.formats.bracketed import numbered_trees
from treewise.corpus.formats.lines import located, numbered_lines
from treewise.corpus.formats.request import Count, Options, Request
from treewise.corpus.formats.spans import Labelled, coref_example, entity_example, read_mentions
from treewise.corpus.formats.universal import Sentence, read_sentences
from treewise.corpus.records import Example, Text

_SAME_RELEASE = "Take all of GUM's files from one release."


def read(request: Request) -> Iterator[Example]:
    options = request.accept(Options, "entity", "coref")
    for listing in request.files:
        for name in _documents(listing, request.split, options.encoding):
            if name.startswith("GUM_reddit_"):
                request.count("skipped Reddit documents, whose text GUM withholds", name)
            else:
                yield from _examples(listing.parent, name, request, options.encoding)


def _examples(folder: Path, name: str, request: Request, encoding: str | None) -> Iterator[Example]:
    treebank = folder / "dep" / f"{name}.conllu"
    sentences = list(read_sentences(treebank, encoding))
    texts = _with_trees(sentences, folder / "const" / f"{name}.ptb", encoding)
    if request.task == "entity":
        mentions = _entities(sentences, treebank)
    else:
        chains = folder / "coref/ontogum/conll" / f"{name}.conll"
        mentions = _chains(sentences, chains, encoding, request.count)
    grouped = _by_sentence(mentions, sentences, name, request.count)
    for number, (text, own) in enumerate(zip(texts, grouped, strict=True), 1):
        if request.task == "entity":
            yield entity_example(f"{name}:{number}", text, own)
        else:
            yield coref_example(f"{name}:{number}", text, own, request.count)


def _documents(listing: Path, split: str, encoding: str | None) -> list[str]:
    sections: dict[str, list[str]] = {}
    documents: list[str] = []
    for _, line in numbered_lines(listing, encoding):
        mark, _, name = line.strip().partition(" ")
        if mark == "##":
            documents = sections.setdefault(name, [])
        elif mark == "*":
            documents.append(name)
    if split not in sections:
        remedy = f"Name the splits {', '.join(sections)}."
        raise TreewiseError(f"there is no section {split!r}", remedy, file=listing)
    return sections[split]


def _with_trees(sentences: list[Sentence], path: Path, encoding: str | None) -> list[Text]:
    trees, texts = list(numbered_trees(path, encoding)), []
    if len(trees) != len(sentences):
        cause = f"there are {len(trees)} trees for {len(sentences)} sentences"
        raise TreewiseError(cause, _SAME_RELEASE, file=path)
    for sentence, (line, brackets) in zip(sentences, trees, strict=True):
        with located(path, line):
            words, tree = parse_brackets(brackets)
            if words != [unescape(word) for word in sentence.text.words]:
                raise TreewiseError(
                    f"the tree's words, {' '.join(words)!r}, are not the sentence's, "
                    f"{sentence.text.raw!r}",
                    _SAME_RELEASE,
                )
        texts.append(replace(sentence.text, tree=tree))
    return texts


def _entities(sentences: list[Sentence], path: Path) -> list[Labelled]:
    cells = [
        (line, f"|{misc}".partition("|Entity=")[2].partition("|")[0])
        for sentence in sentences
        for line, misc in sentence.misc
    ]
    mentions = []
    for span, label in read_mentions(cells, path):
        _, *attributes = label.split("-")
        if not attributes:
            cause, line = f"the entity {label} has no type", cells[span[0]][0]
            raise TreewiseError(cause, _SAME_RELEASE, file=path, line=line)
        mentions.append((span, attributes[0]))
    return mentions


def _chains(
    sentences: list[Sentence], path: Path, encoding: str | None, count: Count
) -> list[Labelled]:
    cells = [
        (number, line.rpartition("\t")[2].strip())
        for number, line in numbered_lines(path, encoding)
        if not line.startswith("#")
    ]
    if len(cells) != (words := sum(len(sentence.misc) for sentence in sentences)):
        cause = f"there are {len(cells)} words, but {words} in the dependency file"
        raise TreewiseError(cause, _SAME_RELEASE, file=path)
    # The release has a stray bracket, in GENTLE_poetry_road.
    return read_mentions(cells, path, count)


def _by_sentence(
    mentions: list[Labelled], sentences: list[Sentence], name: str, count: Count
) -> list[list[Labelled]]:
    """Each sentence's mentions, counted from its own first word rather than the document's."""
    starts = list(accumulate((len(sentence.misc) for sentence in sentences), initial=0))
    grouped: list[list[Labelled]] = [[] for _ in sentences]
    for (start, end), label in mentions:
        index = bisect_right(starts, start) - 1
        if end > starts[index + 1]:
            count("dropped mentions that cross a sentence end", f"{name}:{index + 1}")
        else:
            grouped[index].append(((start - starts[index], end - starts[index]), label))
    return grouped

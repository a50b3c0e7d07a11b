"""What every reader yields and every parser fills in. All ranges are half-open."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate

from treewise.common.errors import TreewiseError

Span = tuple[int, int]
ROOT = -1
NO_LABEL = ""


@dataclass(frozen=True, slots=True)
class Tree:
    """A constituency tree over word positions, as flat arrays so that depth costs no recursion.

    Nodes are in preorder. Each word has a leaf, which carries its part of speech.
    """

    spans: tuple[Span, ...]
    labels: tuple[str, ...]
    parents: tuple[int, ...]  # ROOT for node 0


@dataclass(frozen=True, slots=True)
class Text:
    """A text and whatever is known of it. The per-word fields need `tokens`."""

    raw: str
    tokens: tuple[Span, ...] | None = None  # character offsets of the words in `raw`
    sentence_starts: tuple[int, ...] | None = None  # word positions, beginning with 0
    pos: tuple[str, ...] | None = None
    ner: tuple[str, ...] | None = None  # entity type without a B- or I- prefix; "O" outside
    heads: tuple[int, ...] | None = None  # word positions; ROOT for the root of each sentence
    deprels: tuple[str, ...] | None = None
    tree: Tree | None = None  # one tree over all the words, however many sentences

    @property
    def words(self) -> list[str]:
        return [self.raw[start:end] for start, end in self.tokens or ()]

    def characters(self, first: int, end: int) -> Span:
        """The character span of the words `first` up to, not including, `end`."""
        tokens = self.tokens or ()
        if not 0 <= first < end <= len(tokens):
            raise TreewiseError(
                f"the span of words {first} to {end - 1} lies outside the {len(tokens)} words",
                "Correct the span.",
            )
        return tokens[first][0], tokens[end - 1][1]


@dataclass(frozen=True, slots=True)
class Instance:
    """One labelled decision about an example.

    `spans` are character offsets in the first text: subject and object for `relation`, the
    mention for `entity`, predicate and argument for `role` and `srl`, two mentions for `coref`,
    and none for `document` and `pair`.
    """

    label: str | None  # None in input to predict
    spans: tuple[Span, ...] = ()
    types: tuple[str, ...] = ()  # annotated entity type of each span, if the corpus has them


@dataclass(frozen=True, slots=True)
class Example:
    """One text (two for `pair`), with one instance or, in the span tasks, any number."""

    id: str  # unique in its split
    texts: tuple[Text, ...]
    instances: tuple[Instance, ...]
    predicates: tuple[Span, ...] = ()  # `srl` only: all of them, with or without arguments
    part: str = ""  # a subset that is also scored apart, such as a control corpus's two halves
    group: str = ""  # examples of one group, such as a document or an author, are not independent


@contextmanager
def naming(example: Example) -> Iterator[None]:
    """Give the errors of a block the example as their place."""
    try:
        yield
    except TreewiseError as error:
        raise error.at(f"example {example.id}") from None


def text_from_words(words: Sequence[str]) -> Text:
    """A tokenised text, its words joined by single spaces."""
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    tokens = tuple((start, start + len(word)) for start, word in zip(starts, words, strict=False))
    return Text(" ".join(words), tokens)


def check_heads(heads: Sequence[int]) -> None:
    """Refuse heads that are no forest. Messages count words from 1, as treebanks do."""
    for word, head in enumerate(heads):
        if not ROOT <= head < len(heads):
            raise TreewiseError(
                f"word {word + 1} has head {head + 1}, but there are only {len(heads)} words",
                "Correct the head.",
            )
    reaches_root = {ROOT}
    for first in range(len(heads)):
        path, word = set(), first
        while word not in reaches_root:
            if word in path:
                raise TreewiseError(
                    f"the heads form a cycle through word {word + 1}", "Correct the heads."
                )
            path.add(word)
            word = heads[word]
        reaches_root |= path

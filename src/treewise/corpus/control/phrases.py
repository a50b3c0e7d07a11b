"""Phrases that carry both of their trees, so that the two cannot disagree."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from treewise.corpus.records import ROOT, Span, Text
from treewise.corpus.sentences import joined, sentence_of
from treewise.corpus.trees import nest


class Word(NamedTuple):
    form: str
    pos: str
    ner: str
    head: int = ROOT
    deprel: str = "root"


@dataclass(frozen=True)
class Phrase:
    words: list[Word]
    nodes: list[tuple[Span, str]]
    names: dict[str, Span] = field(default_factory=dict)  # word spans that a task may ask for

    @property
    def head(self) -> int:
        return [word.head for word in self.words].index(ROOT)

    def named(self, name: str) -> "Phrase":
        return replace(self, names={**self.names, name: (0, len(self.words))})


def word(pos: str, form: str, ner: str = "O") -> Phrase:
    return Phrase([Word(form, pos, ner)], [((0, 1), pos)])


def phrase(label: str, **parts: Phrase | None) -> Phrase:
    """A phrase of the parts in order. Each depends on the one called `head`, by its keyword."""
    present = {relation: part for relation, part in parts.items() if part is not None}
    offsets, length = {}, 0
    for relation, part in present.items():
        offsets[relation], length = length, length + len(part.words)
    head = offsets["head"] + present["head"].head

    whole = Phrase([], [((0, length), label)])
    for relation, part in present.items():
        offset = offsets[relation]
        for item in part.words:
            if item.head != ROOT:
                item = item._replace(head=item.head + offset)
            elif relation != "head":
                item = item._replace(head=head, deprel=relation)
            whole.words.append(item)
        whole.nodes.extend(((a + offset, b + offset), tag) for (a, b), tag in part.nodes)
        whole.names.update({name: (a + offset, b + offset) for name, (a, b) in part.names.items()})
    return whole


def text_of(sentences: Sequence[Phrase]) -> Text:
    return joined(list(map(_annotated, sentences)))


def _annotated(sentence: Phrase) -> Text:
    (first, *rest), pos, ner, heads, deprels = zip(*sentence.words, strict=True)
    words, tree = [first.capitalize(), *rest], nest(sentence.nodes)
    return sentence_of(words, pos=pos, ner=ner, heads=heads, deprels=deprels, tree=tree)

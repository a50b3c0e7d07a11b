"""Parsers that first split a text into sentences of words, and then analyse each sentence."""

import re
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from treewise.corpus.records import ROOT, Span, Text, Tree
from treewise.corpus.sentences import joined, sentence_of
from treewise.corpus.trees import nest, sentences_of
from treewise.parsing.base import Backend, parser_words, tidy


@dataclass(frozen=True, slots=True)
class Token:
    span: Span
    words: tuple[str, ...]  # several for a contraction: French "du" is parsed as "de le"
    opens_sentence: bool = False


class SentenceParser(Backend):
    @abstractmethod
    def _segment(self, raws: Sequence[str]) -> list[list[Token]]:
        """The tokens of each text, with offsets in characters."""

    @abstractmethod
    def _analyse(self, sentences: Sequence[Sequence[str]]) -> list[Text]:
        """Each sentence with its annotation. No word is empty or holds whitespace."""

    def _annotate(self, texts: Sequence[Text]) -> list[Text]:
        raws = [tidy(text.raw) for text in texts if not (text.tokens and text.sentence_starts)]
        segmented = iter(self._segment(raws) if raws else ())
        split = [
            _split(text, [] if text.tokens and text.sentence_starts else next(segmented))
            for text in texts
        ]
        sentences = [
            tokens[first:end] for text, tokens in split for first, end in sentences_of(text)
        ]
        words = [
            [re.sub(r"\s|^$", "_", word) for token in sentence for word in token.words]
            for sentence in sentences
        ]
        analyses = map(_per_token, sentences, self._analyse(words))
        parses = []
        for text, _ in split:
            parse = joined(list(islice(analyses, len(sentences_of(text)))))
            ner, tree = parse.ner or text.ner, parse.tree or text.tree
            parses.append(replace(parse, raw=text.raw, tokens=text.tokens, ner=ner, tree=tree))
        return parses


def _split(text: Text, found: Sequence[Token]) -> tuple[Text, list[Token]]:
    """The text with tokens and sentences: its own where it has them, else those found."""
    if text.tokens is None:
        tokens = list(_covering(text.raw, found))
    else:
        words = zip(text.tokens, parser_words(text), strict=True)
        tokens = [Token(span, (word,)) for span, word in words]
    offsets = [token.span[0] for token in tokens]
    starts = {0, *(bisect_left(offsets, token.span[0]) for token in found if token.opens_sentence)}
    return replace(
        text,
        tokens=tuple(token.span for token in tokens),
        sentence_starts=text.sentence_starts or tuple(sorted(starts - {len(tokens)})),
    ), tokens


def _covering(raw: str, found: Sequence[Token]) -> Iterator[Token]:
    """Tokens that hold each visible character once. Tokenizers drop some and repeat others."""
    visible, position = re.compile(r"\S+"), 0
    for token in [*found, Token((len(raw), len(raw)), ())]:
        start, end = max(token.span[0], position), token.span[1]
        for dropped in visible.finditer(raw, position, start):
            yield Token(dropped.span(), (tidy(dropped[0]),))
        if runs := list(visible.finditer(raw, start, end)):
            yield Token((runs[0].start(), runs[-1].end()), token.words)
        position = max(start, end)


def _per_token(tokens: Sequence[Token], analysis: Text) -> Text:
    """Let a token of several words stand where the highest of them does."""
    owners = [index for index, token in enumerate(tokens) for _ in token.words]
    heads = analysis.heads or ()
    if len(heads) != len(owners):
        raise ValueError("the parser lost or added words")
    if analysis.tree and analysis.tree.spans[0] != (0, len(owners)):
        raise ValueError("the constituency parser lost or added words")
    if len(owners) == len(tokens):
        return analysis

    def depth(word: int) -> int:
        steps = 0
        while word != ROOT and steps < len(heads):  # a cycle is refused later
            word, steps = heads[word], steps + 1
        return steps

    kept = [min(words, key=depth) for _, words in groupby(range(len(owners)), owners.__getitem__)]
    layers = analysis.pos, analysis.deprels, analysis.ner
    pos, deprels, ner = (layer and tuple(layer[word] for word in kept) for layer in layers)
    return sentence_of(
        ["".join(token.words) for token in tokens],
        pos=pos,
        heads=tuple(ROOT if heads[word] == ROOT else owners[heads[word]] for word in kept),
        deprels=deprels,
        ner=ner,
        tree=analysis.tree and _keep_words(analysis.tree, kept),
    )


def _keep_words(tree: Tree, kept: Sequence[int]) -> Tree:
    spans = [(bisect_left(kept, start), bisect_left(kept, end)) for start, end in tree.spans]
    return nest(node for node in zip(spans, tree.labels, strict=True) if node[0][0] < node[0][1])

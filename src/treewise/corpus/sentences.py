"""Texts that are put together from annotated sentences."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import Any

from treewise.corpus.records import ROOT, Text, text_from_words
from treewise.corpus.trees import join_trees


def sentence_of(words: Sequence[str], **layers: Any) -> Text:
    """`layers` are the fields of `Text` that are known, such as `pos`."""
    return replace(text_from_words(words), sentence_starts=(0,), **layers)


def joined(sentences: Sequence[Text]) -> Text:
    """One text, with the layers that all the sentences have."""
    *starts, _ = accumulate((len(sentence.words) for sentence in sentences), initial=0)
    layers: dict[str, Any] = {}
    for name in ("pos", "ner", "deprels"):
        if all(values := [getattr(sentence, name) for sentence in sentences]):
            layers[name] = tuple(chain.from_iterable(values))
    if all(sentence.heads for sentence in sentences):
        layers["heads"] = tuple(
            ROOT if head == ROOT else start + head
            for start, sentence in zip(starts, sentences, strict=True)
            for head in sentence.heads or ()
        )
    if all(sentence.tree for sentence in sentences):
        layers["tree"] = join_trees([sentence.tree for sentence in sentences if sentence.tree])
    words = [word for sentence in sentences for word in sentence.words]
    return replace(text_from_words(words), sentence_starts=tuple(starts), **layers)

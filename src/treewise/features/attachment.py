"""How much of the parses is left in the trees that a model is given."""

from collections.abc import Iterable

from treewise.config.features import FeatureSettings
from treewise.corpus.locality import Locality
from treewise.corpus.records import Example, Text
from treewise.corpus.trees import binarize, parse_of, sentences_of
from treewise.features.structures import word_heads, word_tree


def attachment_score(
    examples: Iterable[Example], structure: str, settings: FeatureSettings, locality: Locality
) -> float | None:
    """In percent: of words, those that keep their head (UAS), or of brackets, those that are kept.

    None for the parses themselves, and where there are none to compare with.
    """
    if not settings.alters_trees:
        return None
    compare = _heads_kept if structure == "dependencies" else _brackets_kept
    texts = (text for example in examples for text in example.texts)
    if not (kept := [one for text in texts for one in compare(text, settings, locality)]):
        return None
    return 100 * sum(kept) / len(kept) if settings.source.has_edges else 0.0


def _heads_kept(text: Text, settings: FeatureSettings, locality: Locality) -> list[bool]:
    if text.heads is None:
        return []
    given = word_heads(text, settings, locality)
    return [head == parsed for head, parsed in zip(given, text.heads, strict=True)]


def _brackets_kept(text: Text, settings: FeatureSettings, locality: Locality) -> list[bool]:
    """Of the binary parse. Single words and whole sentences are in every tree, and do not count."""
    if text.tree is None and text.heads is None:
        return []
    given = set(binarize(word_tree(text, settings, locality), settings.binarize).spans)
    edges = {edge for sentence in sentences_of(text) for edge in sentence}
    return [
        (start, end) in given
        for start, end in binarize(parse_of(text), settings.binarize).spans
        if end - start > 1 and not edges.issuperset((start, end))
    ]

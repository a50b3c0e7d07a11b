"""How much of the parses, or of a corpus's own trees, is in the trees that a model is given."""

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
    pairs = ((text, text) for example in examples for text in example.texts)
    return _share_kept(pairs, structure, settings, locality)


def agreement_score(
    parsed: Iterable[Example],
    annotated: Iterable[Example],
    structure: str,
    settings: FeatureSettings,
    locality: Locality,
) -> float | None:
    """Likewise for a parser's trees, against those that the corpus has for the same words."""
    own = {(text.raw, text.tokens): text for example in annotated for text in example.texts}
    texts = (text for example in parsed for text in example.texts)
    pairs = ((text, gold) for text in texts if (gold := own.get((text.raw, text.tokens))))
    return _share_kept(pairs, structure, settings, locality)


def _share_kept(
    pairs: Iterable[tuple[Text, Text]],
    structure: str,
    settings: FeatureSettings,
    locality: Locality,
) -> float | None:
    compare = _heads_kept if structure == "dependencies" else _brackets_kept
    if not (kept := [one for pair in pairs for one in compare(*pair, settings, locality)]):
        return None
    return 100 * sum(kept) / len(kept) if settings.source.has_edges else 0.0


def _heads_kept(
    text: Text, reference: Text, settings: FeatureSettings, locality: Locality
) -> list[bool]:
    if reference.heads is None:
        return []
    given = word_heads(text, settings, locality)
    return [head == right for head, right in zip(given, reference.heads, strict=True)]


def _brackets_kept(
    text: Text, reference: Text, settings: FeatureSettings, locality: Locality
) -> list[bool]:
    """Of the binary tree. Single words and whole sentences are in every tree, and do not count."""
    if reference.tree is None and reference.heads is None:
        return []
    given = set(binarize(word_tree(text, settings, locality), settings.binarize).spans)
    edges = {edge for sentence in sentences_of(reference) for edge in sentence}
    return [
        (start, end) in given
        for start, end in binarize(parse_of(reference), settings.binarize).spans
        if end - start > 1 and not edges.issuperset((start, end))
    ]

"""The symbols that a model embeds for each unit: word, character, part of speech and so on."""

from treewise.common.errors import TreewiseError
from treewise.config.features import FeatureSettings
from treewise.corpus.records import Example
from treewise.features.units import Units

PRETRAINED = ("word", "character")
TAGS = ("pos", "ner", "overlap")
RELATION = "relation"  # a word's dependency label
_ROLES = ("SUBJ", "OBJ")


def symbols_of(example: Example, units: Units, settings: FeatureSettings) -> dict[str, list[str]]:
    text = units.text
    pieces = [text.raw[start:end] for start, end in units.offsets]
    symbols = {"word": pieces}
    if settings.reads == "parses":  # the kernel model never cuts a word
        words = text.words
        return {"word": [words[word] for word in units.words]}
    if settings.units == "characters":
        words = text.words
        symbols = {"word": [words[word] for word in units.words], "character": pieces}
    if settings.task == "relation":
        for name, tags in (("pos", text.pos), ("ner", text.ner)):
            symbols[name] = [tags[word] if tags else "_" for word in units.words]
        if settings.entities != "none":
            _mark_entities(symbols, example, units, settings.entities)
    if settings.overlap:
        symbols["overlap"] = _overlap(example, units)
    if settings.arc_labels:
        if text.heads and not text.deprels:
            cause = "arc_labels is set, but the tree's arcs have no labels"
            raise TreewiseError(cause, "Give labelled trees, or have a parser make them.")
        symbols[RELATION] = [text.deprels[word] if text.deprels else "_" for word in units.words]
    return symbols


def _overlap(example: Example, units: Units) -> list[str]:
    """Two digits for each unit, in any case of letters.

    Of a relation: whether the subject has the unit, and whether the object has. Of a pair: whether
    the other text has the unit's word, and whether it has the unit, even within a word.
    """
    text = units.text
    pieces = [text.raw[start:end].lower() for start, end in units.offsets]
    if entities := example.instances[0].spans:
        first, second = (set(pieces[slice(*units.covering(span))]) for span in entities)
        return [f"{piece in first:d}{piece in second:d}" for piece in pieces]
    other = example.texts[1] if text is example.texts[0] else example.texts[0]
    own, words, raw = text.words, {word.lower() for word in other.words}, other.raw.lower()
    return [
        f"{own[word].lower() in words:d}{piece in raw:d}"
        for word, piece in zip(units.words, pieces, strict=True)
    ]


def _mark_entities(symbols: dict[str, list[str]], example: Example, units: Units, how: str) -> None:
    (relation,) = example.instances
    if how != "flag" and not relation.types:
        raise TreewiseError(
            f"entities is set to {how}, but the entities have no annotated types", "Set it to flag."
        )
    marks: dict[int, list[str]] = {}  # entities may overlap
    for side, role in enumerate(_ROLES):
        mark = role if how == "flag" else f"{role}-{relation.types[side]}"
        for unit in range(*units.covering(relation.spans[side])):
            marks.setdefault(unit, []).append(mark)
    for unit, found in marks.items():
        if how == "mask":
            for name in symbols.keys() & PRETRAINED:
                symbols[name][unit] = "+".join(found)
        else:
            tagged = [symbols["ner"][unit]] if how == "flag" else []
            symbols["ner"][unit] = "+".join([*found, *tagged])

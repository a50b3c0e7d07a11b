"""The XML of the DDI corpus: documents of sentences, with entities and the pairs among them."""

import re
from collections.abc import Iterator
from itertools import combinations

from treewise.corpus.formats.markup import Element, MarkupOptions, roots
from treewise.corpus.formats.request import Count, Request
from treewise.corpus.records import Example, Instance, Span, Text

_NEGATIVE = "no_relation"
_UNSPECIFIED = "int"  # the corpus's own class for an interaction of which no more is said
_PIECE = re.compile(r"\s*(\d{1,9})\s*-\s*(\d{1,9})\s*")

Entities = dict[str, tuple[Span, str]]  # by id: the span and the type
Pair = tuple[str, str, str, str | None]  # its id, those of its entities, and its label


def read(request: Request) -> Iterator[Example]:
    options = request.accept(MarkupOptions, "relation")
    keys: set[str] = set()
    for name, root in roots(request, options):
        if not any(root.every("sentence")):
            request.count("skipped files without a sentence", name)
        for document, sentence in _sentences(name, root):
            for example in _examples(document, sentence, request.labelled, request.count):
                if example.id in keys:
                    raise sentence.error(f"two pairs have the id {example.id!r}", "Change one.")
                keys.add(example.id)
                yield example


def _sentences(name: str, root: Element) -> Iterator[tuple[str, Element]]:
    """Each with the name of its document, which outside any is that of the file."""
    documents: dict[Element, str] = {}
    for number, document in enumerate(root.every("document"), 1):
        title = document.attributes.get("id") or f"{name}#{number}"
        documents |= dict.fromkeys(document.every("sentence"), title)
    return ((documents.get(sentence, name), sentence) for sentence in root.every("sentence"))


def _examples(document: str, sentence: Element, labelled: bool, count: Count) -> Iterator[Example]:
    key = sentence.attributes.get("id") or f"{document}, line {sentence.line}"
    listed = list(sentence.every("pair"))
    if not listed and (labelled or len(list(sentence.every("entity"))) < 2):
        count("skipped sentences without a pair", key)
        return
    text = Text(sentence.required("text"))
    entities = _entities(sentence, text.raw, count)
    pairs = [_pair(pair, entities, labelled, count) for pair in listed]
    if not listed:
        count("sentences that list no pair, so that every two entities were paired", key)
        pairs = [(f"{a}+{b}", a, b, None) for a, b in combinations(entities, 2)]
    for name, first, second, label in pairs:
        (one, one_type), (other, other_type) = entities[first], entities[second]
        if max(one[0], other[0]) < min(one[1], other[1]):
            count("pairs whose entities overlap, kept", name)
        types = (one_type, other_type) if one_type and other_type else ()
        if not types and (one_type or other_type):
            count("pairs with the type of only one entity, kept without types", name)
        # What comes before an id's last colon is its document.
        id = f"{document}:{name.replace(':', '%3A')}"
        yield Example(id, (text,), (Instance(label, (one, other), types),))


def _entities(sentence: Element, text: str, count: Count) -> Entities:
    entities: Entities = {}
    for entity in sentence.every("entity"):
        name, offsets = entity.required("id"), entity.required("charOffset")
        if name in entities:
            raise entity.error(f"two entities have the id {name!r}", "Change one.")
        pieces = [_PIECE.fullmatch(piece) for piece in offsets.split(";")]
        if not all(pieces):
            raise entity.error(
                f"`charOffset` is {offsets[:40]!r}",
                "Give the first and last character, as in 0-6, or 0-6;12-15 for two pieces.",
            )
        spans = [(int(piece[1]), int(piece[2]) + 1) for piece in pieces if piece]
        span = entity.mention(text, spans, entity.required("text"), name, count)
        entities[name] = span, entity.attributes.get("type", "").strip()
    return entities


def _pair(pair: Element, entities: Entities, labelled: bool, count: Count) -> Pair:
    name, first, second = map(pair.required, ("id", "e1", "e2"))
    if unknown := {first, second} - entities.keys():
        raise pair.error(f"the sentence has no entity {min(unknown)!r}", "Correct `e1` or `e2`.")
    return name, first, second, _label(pair, name, count) if labelled else None


def _label(pair: Element, name: str, count: Count) -> str:
    interacts, kind = pair.required("ddi").strip(), pair.attributes.get("type", "").strip()
    if interacts.lower() not in ("true", "false"):
        raise pair.error(f"`ddi` is {interacts[:40]!r}", "Write true or false.")
    if interacts.lower() == "false":
        if kind:
            count(f"false pairs with a type, labelled {_NEGATIVE}", name)
        return _NEGATIVE
    if not kind:
        count(f"true pairs without a type, labelled {_UNSPECIFIED}", name)
    return kind or _UNSPECIFIED

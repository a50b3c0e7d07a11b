"""What each task asks of the grammar: a minimal pair, or one example of a lexical class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from treewise.corpus.control import grammar as words
from treewise.corpus.control.grammar import Grammar
from treewise.corpus.control.phrases import Phrase, text_of
from treewise.corpus.records import Example, Instance

NOT_CONSTITUENT_SHARE = 0.06
ROLES = {"near": "location", "for": "beneficiary", "from": "source"}


@dataclass(frozen=True)
class Recipe:
    """Examples come without id and part."""

    minimal_pair: Callable[[Grammar], list[Example]]
    lexical: Callable[[Grammar, int], Example]  # the number selects the class, in turn


def _whole(label: str, *texts: Sequence[Phrase]) -> Example:
    return Example("", tuple(map(text_of, texts)), (Instance(label),))


def _spans(sentence: Phrase, *decisions: tuple[str, ...]) -> Example:
    """Each decision is a label followed by the names of its spans."""
    text = text_of([sentence])
    instances = tuple(
        Instance(label, tuple(text.characters(*sentence.names[name]) for name in names))
        for label, *names in decisions
    )
    return Example("", (text,), instances)


def _given_spans(
    if_verb: str, if_noun: str, *names: str, owner: str | None = None
) -> Callable[[Grammar], list[Example]]:
    def minimal_pair(grammar: Grammar) -> list[Example]:
        clause = grammar.ambiguous_clause(owner)
        return [
            _spans(clause.attached_to("verb"), (if_verb, *names)),
            _spans(clause.attached_to("noun"), (if_noun, *names)),
        ]

    return minimal_pair


def _by_preposition(*names: str) -> Callable[[Grammar, int], Example]:
    def lexical(grammar: Grammar, turn: int) -> Example:
        preposition = list(ROLES)[turn % len(ROLES)]
        sentence = grammar.clause(prepositions=[preposition]).attached_to(grammar.attachment())
        return _spans(sentence, (ROLES[preposition], *names))

    return lexical


def _surroundings(grammar: Grammar) -> Callable[[Phrase], list[Phrase]]:
    fillers = [grammar.filler() for _ in range(grammar.pick((1, 2)))]
    place = grammar.pick(range(len(fillers) + 1))
    return lambda sentence: [*fillers[:place], sentence, *fillers[place:]]


def _document_pair(grammar: Grammar) -> list[Example]:
    clause, surround = grammar.ambiguous_clause(), _surroundings(grammar)
    return [
        _whole("instrument", surround(clause.attached_to("verb"))),
        _whole("attribute", surround(clause.attached_to("noun"))),
    ]


def _document_lexical(grammar: Grammar, turn: int) -> Example:
    label, verbs = (("positive", words.LIKING), ("negative", words.DISLIKING))[turn % 2]
    sentence = grammar.clause(verbs=verbs).attached_to(grammar.attachment())
    return _whole(label, _surroundings(grammar)(sentence))


def _entailment_pair(grammar: Grammar) -> list[Example]:
    clause = grammar.ambiguous_clause()
    claim = [grammar.possession(clause)]
    return [
        _whole("0", [clause.attached_to("verb")], claim),
        _whole("1", [clause.attached_to("noun")], claim),
    ]


def _entailment_lexical(grammar: Grammar, turn: int) -> Example:
    label, adverb = (("0", "never"), ("1", "really"))[turn % 2]
    clause = grammar.clause()
    premise = clause.attached_to(grammar.attachment())
    return _whole(label, [premise], [grammar.retelling(clause, adverb)])


def _entity_lexical(grammar: Grammar, turn: int) -> Example:
    label, nouns = (("person", words.PEOPLE), ("animal", words.ANIMALS))[turn % 2]
    sentence = grammar.clause(objects=nouns).attached_to(grammar.attachment())
    if grammar.chance(NOT_CONSTITUENT_SHARE):
        # "pilot near the farm", without its article, crosses a bracket in both readings.
        crossing = sentence.names["object"][0] + 1, sentence.names["modifier"][1]
        sentence = replace(sentence, names={"object": crossing})
    return _spans(sentence, (label, "object"))


def _coref_lexical(grammar: Grammar, turn: int) -> Example:
    label, owners = (("0", ("my", "your")), ("1", ("her",)))[turn % 2]
    sentence = grammar.clause(owner=grammar.pick(owners)).attached_to(grammar.attachment())
    return _spans(sentence, (label, "object", "owner"))


def _frame(sentence: Phrase, modifier_role: str | None) -> Example:
    roles = {"subject": "ARG0", "whole_object": "ARG1", "modifier": modifier_role}
    example = _spans(sentence, *((role, "verb", name) for name, role in roles.items() if role))
    return replace(example, predicates=example.instances[0].spans[:1])


def _srl_pair(grammar: Grammar) -> list[Example]:
    clause = grammar.ambiguous_clause()
    return [
        _frame(clause.attached_to("verb"), "ARGM-MNR"),
        _frame(clause.attached_to("noun"), None),
    ]


def _srl_lexical(grammar: Grammar, turn: int) -> Example:
    role, preposition = (("ARGM-LOC", "near"), ("ARGM-GOL", "for"))[turn % 2]
    return _frame(grammar.clause(prepositions=[preposition]).attached_to("verb"), role)


RECIPES = {
    "relation": Recipe(
        _given_spans("instrument", "attribute", "object", "complement"),
        _by_preposition("object", "complement"),
    ),
    "document": Recipe(_document_pair, _document_lexical),
    "pair": Recipe(_entailment_pair, _entailment_lexical),
    "entity": Recipe(_given_spans("instrument", "attribute", "modifier"), _entity_lexical),
    "role": Recipe(
        _given_spans("instrument", "attribute", "verb", "modifier"),
        _by_preposition("verb", "modifier"),
    ),
    "coref": Recipe(_given_spans("0", "1", "object", "owner", owner="his"), _coref_lexical),
    "srl": Recipe(_srl_pair, _srl_lexical),
}

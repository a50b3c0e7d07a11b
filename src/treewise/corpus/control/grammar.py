"""A small English grammar around one ambiguity: Sam watched the pilot with the camera."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from treewise.corpus.control.phrases import Phrase, phrase, word

T = TypeVar("T")
Attachment = Literal["verb", "noun"]

NAMES = ("Alex", "Sam", "Robin", "Kim", "Chris", "Pat", "Jordan", "Lee", "Morgan", "Taylor")
PEOPLE = ("doctor", "pilot", "farmer", "clerk", "sailor", "baker", "guard", "painter", "student")
ANIMALS = ("horse", "dog", "goat", "fox", "rabbit", "sheep")
TOOLS = ("telescope", "camera", "torch", "stick", "flag", "whistle", "umbrella", "lantern")
PLACES = ("farm", "village", "school", "market", "harbour", "castle", "station", "hotel")
TRAITS = ("young", "tall", "tired", "cheerful", "nervous", "quiet", "hungry", "sleepy", "proud")
LOOKS = ("old", "new", "small", "large", "grey", "famous", "strange", "fine")
VERBS = ("watched", "spotted", "followed", "signalled", "greeted", "startled", "warned", "found")
LIKING = ("praised", "admired", "thanked")
DISLIKING = ("blamed", "mocked", "scolded")
INTRANSITIVES = ("smiled", "waited", "left", "nodded", "sang", "arrived", "listened", "waved")
ADVERBS = ("slowly", "early", "again", "outside", "calmly", "later", "twice", "alone")
PREPOSITIONS = ("near", "behind", "at")


@dataclass(frozen=True)
class Clause:
    """The words of `Name verb object preposition complement .`, not yet attached."""

    name: Phrase
    verb: Phrase
    object: Phrase
    preposition: Phrase
    complement: Phrase

    def attached_to(self, attachment: Attachment) -> Phrase:
        """The sentence. Its named spans are nodes in both readings, but for `whole_object`."""
        verb, noun = self.verb.named("verb"), self.object.named("object")
        modifier = phrase("PP", case=self.preposition, head=self.complement.named("complement"))
        modifier = modifier.named("modifier")
        # Adjunction gives the readings different shapes, whichever way a tree is binarised.
        if attachment == "verb":
            inner = phrase("VP", head=verb, obj=noun.named("whole_object"))
            predicate = phrase("VP", head=inner, obl=modifier)
        else:
            inner = phrase("NP", head=noun, nmod=modifier)
            predicate = phrase("VP", head=verb, obj=inner.named("whole_object"))
        return _sentence(self.name.named("subject"), predicate)


def _sentence(subject: Phrase, predicate: Phrase) -> Phrase:
    return phrase("S", nsubj=subject, head=predicate, punct=word(".", "."))


class Grammar:
    """Draws phrases, using only `random()`, which is the same in every Python version."""

    def __init__(self, seed: str) -> None:
        self._rng = random.Random(seed)

    def chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self._rng.random() * len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self._rng.random())

    def attachment(self) -> Attachment:
        return "verb" if self.chance(0.5) else "noun"

    def clause(
        self,
        verbs: Sequence[str] = VERBS,
        objects: Sequence[str] = PEOPLE,
        prepositions: Sequence[str] = PREPOSITIONS,
        complements: Sequence[str] = PLACES,
        owner: str | None = None,
    ) -> Clause:
        return Clause(
            phrase("NP", head=word("NNP", self.pick(NAMES), "PERSON")),
            word("VBD", self.pick(verbs)),
            self._noun_phrase(objects, TRAITS),
            word("IN", self.pick(prepositions)),
            self._noun_phrase(complements, LOOKS, owner),
        )

    def ambiguous_clause(self, owner: str | None = None) -> Clause:
        """The only kind of clause that has `with`."""
        return self.clause(prepositions=["with"], complements=TOOLS, owner=owner)

    def filler(self) -> Phrase:
        """`The tall guard waited outside .`"""
        verb, adverb = word("VBD", self.pick(INTRANSITIVES)), word("RB", self.pick(ADVERBS))
        subject = self._noun_phrase(PEOPLE, TRAITS, adjective_share=1)
        return _sentence(subject, phrase("VP", head=verb, advmod=adverb))

    def possession(self, clause: Clause) -> Phrase:
        """`The pilot had the camera .`, which follows if the clause is attached to its noun."""
        predicate = phrase("VP", head=word("VBD", "had"), obj=clause.complement)
        return _sentence(clause.object, predicate)

    def retelling(self, clause: Clause, adverb: str) -> Phrase:
        """`Sam never watched the pilot .`"""
        predicate = phrase("VP", advmod=word("RB", adverb), head=clause.verb, obj=clause.object)
        return _sentence(clause.name, predicate)

    def _noun_phrase(
        self,
        nouns: Sequence[str],
        adjectives: Sequence[str],
        owner: str | None = None,
        adjective_share: float = 0.7,
    ) -> Phrase:
        return phrase(
            "NP",
            det=None if owner else word("DT", "the"),
            poss=word("PRP$", owner).named("owner") if owner else None,
            amod=word("JJ", self.pick(adjectives)) if self.chance(adjective_share) else None,
            head=word("NN", self.pick(nouns)),
        )

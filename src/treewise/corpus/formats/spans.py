"""A sentence's example in each span task. Spans here count words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.lines import Line
from treewise.corpus.formats.request import Count
from treewise.corpus.records import Example, Instance, Span, Text

Labelled = tuple[Span, str]
Proposition = tuple[int, list[Labelled]]  # the predicate's first word, and its arguments

_MENTION_BRACKET = re.compile(r"\(([^()|]+)(\))?|([^()|]+)\)")


def entity_example(key: str, text: Text, mentions: Iterable[Labelled]) -> Example:
    instances = (Instance(label, (text.characters(*span),)) for span, label in sorted(mentions))
    return Example(key, (text,), tuple(instances))


def coref_example(key: str, text: Text, mentions: Iterable[Labelled], count: Count) -> Example:
    """Every pair of the mentions, which are labelled with their chains."""
    chains: dict[Span, set[str]] = defaultdict(set)
    for span, chain in sorted(mentions):
        if text.characters(*span) in chains:
            count("spans annotated twice, taken as one mention", key)
        chains[text.characters(*span)].add(chain)
    instances = (
        Instance("1" if chains[first] & chains[second] else "0", (first, second))
        for first, second in combinations(chains, 2)
    )
    return Example(key, (text,), tuple(instances))


def role_example(key: str, text: Text, propositions: Sequence[Proposition], task: str) -> Example:
    instances = tuple(
        Instance(label, (text.characters(word, word + 1), text.characters(*span)))
        for word, arguments in propositions
        for span, label in arguments
    )
    predicates = dict.fromkeys(text.characters(word, word + 1) for word, _ in propositions)
    return Example(key, (text,), instances, tuple(predicates) if task == "srl" else ())


def read_mentions(cells: Sequence[Line], path: Path, count: Count | None = None) -> list[Labelled]:
    """Mentions from cells such as `(3`, `(4)|3)` or `(3-person(4-place)`.

    Each is labelled with all that follows its opening bracket; it closes by the part before `-`.
    A bracket without a partner is an error, unless `count` is there to report it.
    """
    mentions, unbalanced = [], []
    opened: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for word, (line, cell) in enumerate(cells):
        for label, closes_at_once, closed in _MENTION_BRACKET.findall(cell):
            if closes_at_once:
                mentions.append(((word, word + 1), label))
            elif label:
                opened[label.partition("-")[0]].append((word, label))
            elif opened[closed]:
                start, label = opened[closed].pop()
                mentions.append(((start, word + 1), label))
            else:
                unbalanced.append(line)
    unbalanced += [cells[word][0] for starts in opened.values() for word, _ in starts]
    for line in sorted(unbalanced):
        if count is None:
            cause = "a mention's bracket has no partner"
            raise TreewiseError(cause, "Balance the brackets.", file=path, line=line)
        count("dropped mentions with only one bracket", f"{path.name}:{line}")
    return mentions

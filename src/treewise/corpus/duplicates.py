"""Which examples are copies of each other, and the groups that copies and named groups make.

Texts are equal if they differ only in case, spacing, punctuation or a retweet prefix, and
near-duplicates if `corpus.similarity` says so. A pair is a copy only as a whole, in either order.
"""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from treewise.corpus.records import Example
from treewise.corpus.similarity import LONG_ENOUGH, similar_pairs

# A chain that joins more groups than both of these is a template or a stock phrase, not copies.
LONGEST_CHAIN, LONGEST_CHAIN_SHARE = 10, 0.02

_LARGEST_SHARE = 0.1  # of all pairs, beyond which a group leaves too few others to test on
_RETWEET = re.compile(r"^\s*(rt\s+@\w+\b:?\s*)+")


@dataclass(frozen=True)
class Grouping:
    numbers: list[int]  # for each example, counted from 0 in order of appearance
    left_apart: int  # examples in the chains that were too long to join
    by_first_text: bool = False  # pairs that share a text made one giant group, so only this counts


def independent_groups(examples: Sequence[Example], *names: Sequence[str]) -> Grouping:
    """As `grouping`, and pairs that share a text are joined too."""
    found = grouping(examples, *names)
    if not examples or len(examples[0].texts) != 2:
        return found
    texts = [words_of(text.raw) for example in examples for text in example.texts]
    largest = max(LONGEST_CHAIN, _LARGEST_SHARE * len(examples), *np.bincount(found.numbers))
    for by_first_text, links in enumerate([_alike(texts) // 2, _alike(texts[::2])]):
        numbers = _joined(np.array(found.numbers), links)
        if np.bincount(numbers).max() <= largest:
            return Grouping(_in_order(numbers), found.left_apart, bool(by_first_text))
    return found  # the first texts are a few prompts, which every split should have


def grouping(examples: Sequence[Example], *names: Sequence[str]) -> Grouping:
    """Join by text, and by each of `names`, which has a name or "" for each example."""
    wordings = ["\n".join(sorted(words_of(text.raw) for text in e.texts)) for e in examples]
    letters = ["\n".join(sorted(wording.replace(" ", "").split("\n"))) for wording in wordings]
    # "Thank you" in two documents is no copy, and such phrases may chain them all.
    certain = (
        key if not any(own) or len(wording.split()) >= LONG_ENOUGH else ""
        for key, wording, *own in zip(letters, wordings, *names, strict=True)
    )
    keys = [certain, *(map(str.casefold, own) for own in names)]
    numbers = _joined(np.arange(len(examples)), np.hstack([*map(_alike, keys)]))
    position = {wording: index for index, wording in enumerate(wordings)}
    distinct = sorted(position)  # so that the order of the rows does not matter
    near = np.array([position[wording] for wording in distinct], int)[similar_pairs(distinct)]
    left_apart = np.zeros(len(examples), bool)
    for links in (_alike(letters), near):
        numbers, too_long = _joined_unless_chained(numbers, links)
        left_apart |= too_long
    return Grouping(_in_order(numbers), int(left_apart.sum()))


def _in_order(numbers: np.ndarray) -> list[int]:
    order: dict[int, int] = {}
    return [order.setdefault(number, len(order)) for number in numbers.tolist()]


class _Spacing(dict[int, str]):
    """For `str.translate`: punctuation parts words; a Chinese character or an emoji is one."""

    def __missing__(self, code: int) -> str:
        character = spaced = chr(code)
        category = unicodedata.category(character)
        if character in "'\N{RIGHT SINGLE QUOTATION MARK}" or category == "Cf":
            spaced = ""
        elif category[0] in "PZC" or character in "`~":
            spaced = " "
        elif category[0] == "S" or unicodedata.east_asian_width(character) == "W":
            spaced = f" {character} "
        self[code] = spaced
        return spaced


_SPACING = _Spacing()


def words_of(text: str) -> str:
    """The words in lower case, between single spaces. A text without any stays as it is."""
    folded = _RETWEET.sub("", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(folded.translate(_SPACING).split() or ascii(text).split())


def _alike(keys: Iterable[Hashable]) -> np.ndarray:
    """Links, of shape (2, links), from each position to the first with its key, unless empty."""
    first: dict[Hashable, int] = {}
    targets = [first.setdefault(key, i) if key else i for i, key in enumerate(keys)]
    return np.stack([np.arange(len(targets)), np.array(targets, np.int64)])


def _joined(numbers: np.ndarray, links: np.ndarray) -> np.ndarray:
    size = len(numbers)
    graph = coo_array((np.ones(links.shape[1], bool), tuple(numbers[links])), shape=(size, size))
    return connected_components(graph, directed=False)[1][numbers]


def _joined_unless_chained(numbers: np.ndarray, links: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The new numbers, and for each example whether its chain was too long."""
    chains = _joined(numbers, links)
    one_of_each = np.unique(numbers, return_index=True)[1]
    longest = max(LONGEST_CHAIN, LONGEST_CHAIN_SHARE * len(one_of_each))
    too_long = np.bincount(chains[one_of_each])[chains] > longest
    return _joined(numbers, links[:, ~too_long[links[0]]]), too_long

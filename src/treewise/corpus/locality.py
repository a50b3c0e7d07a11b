"""Trees that ignore the words, but are as local as a corpus's parses.

Of a generator's methods, only random() is promised to be the same in every Python version.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from random import Random

from treewise.corpus.records import ROOT, Span, Text, Tree
from treewise.corpus.trees import gaps, sentences_of, split_sentences

_TRIES = 30  # at a head outside a word's own subtree, before the nearest such word is taken
_FITTING_ROUNDS = 8
_FITTING_WORDS = 30_000
_LARGEST_OWN_CLASS = 16  # longer spans are too rare for a distribution of their own


@dataclass(frozen=True)
class Locality:
    """How far the arcs of some parses reach, and where their phrases split."""

    # The weight of each signed length, head less dependent, from -R to R.
    arcs: list[float] = field(default_factory=list)
    # Rows of a span's size class, its smaller child's size (negative on the right), and a count.
    splits: list[list[int]] = field(default_factory=list)

    def heads(self, text: Text, rng: Random) -> list[int]:
        """A tree for each sentence, whatever its parse."""
        return self.redrawn_heads(text, [ROOT] * len(text.tokens or ()), 1, rng)

    def redrawn_heads(
        self, text: Text, heads: Sequence[int], share: float, rng: Random
    ) -> list[int]:
        """Words in random order choose anew, outside their own subtree; one with none is a root.

        A larger share redraws every word that a smaller one does.
        """
        turns = [rng.random() for _ in heads]
        drawn = [ROOT if turn < share else head for head, turn in zip(heads, turns, strict=True)]
        subtrees = _Subtrees(drawn)
        for sentence in sentences_of(text):
            loose = (word for word in range(*sentence) if turns[word] < share)
            for word in sorted(loose, key=turns.__getitem__):
                drawn[word] = self._head(word, sentence, subtrees, rng)
                subtrees.attach(word, drawn[word])
        return drawn

    def tree(self, text: Text, rng: Random) -> Tree:
        """Each sentence is split from the top down, whatever its parse."""
        for _ in text.tokens or ():
            rng.random()  # as `redrawn_tree` does, so that it ends at this tree
        return split_sentences(text, lambda start, end: start + self._left_size(end - start, rng))

    def redrawn_tree(self, text: Text, tree: Tree, share: float, rng: Random) -> Tree:
        """A span splits at its highest gap in the binary `tree`, unless that split is redrawn.

        A larger share redraws every split that a smaller one does.
        """
        node_at = gaps(tree)  # in preorder, a higher node has a lower number
        redrawn = {node_at.get(gap) for gap in range(tree.spans[0][1]) if rng.random() < share}

        def split(start: int, end: int) -> int:
            highest = min(range(start + 1, end), key=node_at.__getitem__)
            if node_at[highest] not in redrawn:
                return highest
            gap = start + self._left_size(end - start, rng)
            node_at[highest] = node_at[gap]  # so that no split is redrawn twice
            return gap

        return split_sentences(text, split)

    def _head(self, word: int, sentence: Span, subtrees: "_Subtrees", rng: Random) -> int:
        start, end = sentence
        bounds, reach = self._arc_bounds, len(self.arcs) // 2
        first, last = max(start - word + reach, 0), min(end - word + reach, len(self.arcs))
        low, high = bounds[first], bounds[last]
        for _ in range(_TRIES if high > low else 0):
            drawn = bisect_right(bounds, low + rng.random() * (high - low), first, last) - 1
            if subtrees.top(head := word + drawn - reach) != word:
                return head
        side = 1 if rng.random() < 0.5 else -1
        for distance in range(1, end - start):
            for head in word + side * distance, word - side * distance:
                if start <= head < end and subtrees.top(head) != word:
                    return head
        return ROOT

    def _left_size(self, size: int, rng: Random) -> int:
        classes = list(self._split_tables)
        # A smaller class's children fit too. Without one, the parses had only single words.
        if not (known := bisect_right(classes, _size_class(size))):
            return 1
        children, bounds = self._split_tables[classes[known - 1]]
        return children[bisect_right(bounds, rng.random() * bounds[-1])] % size

    @cached_property
    def _arc_bounds(self) -> list[float]:
        return list(accumulate(self.arcs, initial=0.0))

    @cached_property
    def _split_tables(self) -> dict[int, tuple[list[int], list[int]]]:
        tables: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for size_class, child, count in sorted(self.splits):
            children, bounds = tables[size_class]
            children.append(child)
            bounds.append(count + (bounds[-1] if bounds else 0))
        return dict(tables)


class _Subtrees:
    """Union-find over a forest that grows by attaching its roots."""

    def __init__(self, heads: Sequence[int]) -> None:
        self._above = [word if head == ROOT else head for word, head in enumerate(heads)]

    def attach(self, root: int, head: int) -> None:
        if head != ROOT:
            self._above[root] = head

    def top(self, word: int) -> int:
        above = self._above
        while above[word] != word:
            above[word] = above[above[word]]
            word = above[word]
        return word


def arc_weights(texts: Sequence[Text]) -> list[float]:
    """Weights under which drawn arcs are as long as the parses'.

    The lengths' own shares would not do, as sentence ends and cycles rule some draws out. So they
    are corrected by proportional fitting.
    """
    parsed = [text for text in texts if text.heads]
    if not (wanted := _lengths(text.heads or () for text in parsed)):
        return []
    sample = parsed[:: 1 + wanted.total() // _FITTING_WORDS]
    reach, rng = max(map(abs, wanted)), Random(0)
    lengths = range(-reach, reach + 1)
    weights = [wanted[length] / wanted.total() for length in lengths]
    for _ in range(_FITTING_ROUNDS):
        locality = Locality(weights)
        drawn = _lengths(locality.heads(text, rng) for text in sample)
        scale = drawn.total() / wanted.total()
        weights = [
            weight * (scale * wanted[length] + 1) / (drawn[length] + 1)
            for length, weight in zip(lengths, weights, strict=True)
        ]
    return weights


def split_counts(parses: Iterable[tuple[Text, Tree]]) -> list[list[int]]:
    """Of binary trees over words. How sentences are joined does not count."""
    counts: Counter[tuple[int, int]] = Counter()
    for text, tree in parses:
        ends = [end for start, end in sentences_of(text) for _ in range(start, end)]
        for gap, node in gaps(tree).items():
            start, end = tree.spans[node]
            if end <= ends[start]:
                counts[_size_class(end - start), min(gap - start, gap - end, key=abs)] += 1
    return [[*key, count] for key, count in sorted(counts.items())]


def _lengths(forests: Iterable[Sequence[int]]) -> Counter[int]:
    return Counter(
        head - word for heads in forests for word, head in enumerate(heads) if head != ROOT
    )


def _size_class(size: int) -> int:
    """Up to a power of two, so that the smaller child of any member fits in every other."""
    return size if size <= _LARGEST_OWN_CLASS else 1 << (size - 1).bit_length()

"""Path-centric pruning of a dependency tree (Zhang, Qi and Manning, 2018, Section 3)."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from treewise.corpus.records import ROOT


def near_path(heads: Sequence[int], ends: Collection[int], distance: int) -> set[int]:
    """The words on the paths among `ends`, and those up to `distance` arcs below them.

    Ends in different sentences are joined through their roots.
    """
    visits: Counter[int] = Counter()
    for word in ends:
        while word != ROOT:
            visits[word] += 1
            word = heads[word]
    # All the ends pass through their lowest common ancestor, and through what is above it.
    common = {word for word, count in visits.items() if count == len(ends)}
    kept = visits.keys() - {heads[word] for word in common}
    dependents = defaultdict(list)
    for word, head in enumerate(heads):
        dependents[head].append(word)
    level = set(kept)
    for _ in range(min(distance, len(heads))):
        level = {word for head in level for word in dependents[head]} - kept
        kept |= level
    return kept

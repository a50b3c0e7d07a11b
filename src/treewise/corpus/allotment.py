"""Evens out the classes between splits by moving whole groups. Integers only, so that every
processor gives the same splits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from treewise.corpus.records import Example

FREQUENT = 5  # a class that occurs in so many groups, and in one for each split, reaches all splits

_CANDIDATES, _EXCHANGES = 100, 50
_GRAIN = 16  # targets are in sixteenths of an example
_SLACK = 0.02  # of a split's size, which may be given up for better proportions


@dataclass(frozen=True, eq=False)
class Group:
    members: list[Example]
    classes: Counter[str]

    @classmethod
    def of(cls, members: list[Example]) -> "Group":
        return cls(members, Counter(i.label for e in members for i in e.instances if i.label))


def size_of(groups: Sequence[Group]) -> int:
    return sum(len(group.members) for group in groups)


def even_out(one: list[Group], other: list[Group], share: Fraction) -> None:
    """Exchange groups while that brings `one` nearer to its share of every class (chi-squared)."""
    totals: Counter[str] = Counter()
    for group in (*one, *other):
        totals.update(group.classes)
    names = sorted(totals)

    def counts(groups: Sequence[Group]) -> np.ndarray:
        """(groups + 1, 1 + classes): size first. The last row is no group, for a plain move."""
        rows = [[len(g.members), *(g.classes.get(name, 0) for name in names)] for g in groups]
        return _GRAIN * np.array([*rows, [0] * (len(names) + 1)], np.int64)

    whole = [size_of(one) + size_of(other), *(totals[name] for name in names)]
    weights = max(whole) // np.array(whole)
    target = np.array([round(_GRAIN * share * total) for total in whole])
    excess = counts(one).sum(0) - target
    for _ in range(_EXCHANGES):
        # The last of one and the first of the other missed the other side most narrowly.
        start = max(len(one) - _CANDIDATES, 0)
        leaving, entering = counts(one[start:]), counts(other[:_CANDIDATES])
        without = excess - leaving
        cost = (without**2 @ weights)[:, None] + entering**2 @ weights
        cost += 2 * (without * weights) @ entering.T
        off = without[:, :1] + entering[:, 0]
        allowed = abs(off) <= max(abs(excess[0]), _SLACK * target[0])
        allowed &= (off > -target[0]) & (off < _GRAIN * whole[0] - target[0])  # neither is empty
        out, into = np.unravel_index(np.where(allowed, cost, cost.max()).argmin(), cost.shape)
        if not allowed[out, into] or cost[out, into] >= cost[-1, -1]:
            return
        excess = without[out] + entering[into]
        gone = [one.pop(start + out)] if out < len(leaving) - 1 else []
        come = [other.pop(into)] if into < len(entering) - 1 else []
        one += come
        other[:0] = gone


def spread_classes(splits: Sequence[list[Group]]) -> None:
    """Give a split that lacks a frequent class the smallest such group that can be spared."""
    held = [Counter(name for group in split for name in group.classes) for split in splits]
    overall = sum(held, Counter[str]())
    frequent = {name for name, count in overall.items() if count >= max(FREQUENT, len(splits))}
    for split, own in zip(splits, held, strict=True):
        for name in (name for name in sorted(frequent) if not own[name]):
            spare = (
                (len(group.members), -held[donor][name], donor, place)
                for donor, groups in enumerate(splits)
                for place, group in enumerate(groups)
                if name in group.classes
                and all(held[donor][other] > 1 for other in group.classes.keys() & frequent)
            )
            if best := min(spare, default=None):
                *_, donor, place = best
                split.append(splits[donor].pop(place))
                held[donor].subtract(split[-1].classes.keys())
                own.update(split[-1].classes.keys())


def add_second_class(split: list[Group], train: list[Group]) -> None:
    """In a tiny file no class is frequent, and a split of one class could not be scored."""
    own = {name for group in split for name in group.classes}
    held = Counter(name for group in train for name in group.classes)
    spare = [g for g in train if g.classes.keys() - own and all(held[n] > 1 for n in g.classes)]
    if len(own) == 1 and spare:
        split.append(min(spare, key=lambda group: len(group.members)))
        train.remove(split[-1])

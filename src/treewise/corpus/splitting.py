"""Fixed, stratified samples. They depend on the examples' ids, not on a random generator."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product

from treewise.common.errors import TreewiseError
from treewise.config.features import Partition
from treewise.corpus.allotment import (
    FREQUENT,
    Group,
    add_second_class,
    even_out,
    size_of,
    spread_classes,
)
from treewise.corpus.duplicates import grouping
from treewise.corpus.records import Example

DEV_SHARE = 0.1
_LEAST = 1 / 3  # of the examples that it is due, which a split must get
_NEXT_FOLDS = 4  # that a fold exchanges groups with


def carve(
    train: Sequence[Example],
    shares: Mapping[str, float],
    numbers: Sequence[int] | None = None,
    largest: float = math.inf,
) -> dict[str, list[Example]]:
    """Split off each share of `train` in whole groups, and return them with the rest, all in
    corpus order. `numbers` are the examples' groups, where they are known already.
    Groups of more than `largest` examples stay in train."""
    sizes = _sizes(len(train), shares)
    groups = _groups(train, numbers)
    rest, carved = [group for group in groups if len(group.members) <= largest], {}
    for name, size in sizes.items():
        carved[name], rest = _sample(rest, size, seed=name, rounding=0.5)
        if len(groups) < len(train) and rest:
            total = size_of(rest) + size_of(carved[name])
            even_out(carved[name], rest, Fraction(min(size, total), total))
    splits = {"train": rest + [g for g in groups if len(g.members) > largest], **carved}
    spread_classes([*splits.values()])
    for split in carved.values():
        add_second_class(split, splits["train"])
    for name, due in ({"train": len(train) - sum(sizes.values())} | sizes).items():
        _check_size(name, splits[name], due, groups)
    return {name: _in_order(train, own) for name, own in splits.items()}


def carve_by_examples(
    train: Sequence[Example], shares: Mapping[str, float]
) -> dict[str, list[Example]]:
    """As release 1 did: copies may fall on both sides, and a split may lack a class."""
    rest, carved = list(train), {}
    for name, size in _sizes(len(train), shares).items():
        # Rounding to the nearest leaves a label's only example in the training set.
        sides = _sample([Group.of([example]) for example in rest], size, seed=name, rounding=0.5)
        carved[name], rest = (_in_order(train, side) for side in sides)
    return {"train": rest, **carved}


def partitioned(splits: Mapping[str, list[Example]], place: Partition) -> dict[str, list[Example]]:
    """The splits of one fold and training size. See `groups.with_documents` for a corpus's."""
    found = dict(splits)
    if place.folds and place.fold:
        pool, tested = pooled(splits)
        if len(pool) < 2 * place.folds:
            raise TreewiseError(
                f"{len(pool)} examples are too few for {place.folds} folds", "Use fewer."
            )
        numbers = grouping(pool, [example.group for example in pool]).numbers
        folds = _folds(_groups(pool, numbers), place.folds)
        own = _in_order(pool, folds[place.fold - 1])
        taken = {example.id for example in own}
        left = [index for index, example in enumerate(pool) if example.id not in taken]
        found |= carve([pool[i] for i in left], {"dev": DEV_SHARE}, [numbers[i] for i in left])
        found[tested] = own
        if all(len(example.instances) == 1 for example in pool) and len(Group.of(pool).classes) > 1:
            # Every fold is checked, so that the first to be run already says so.
            for number, fold in enumerate(folds, 1):
                check_classes(f"fold {number} of {place.folds}", _in_order(pool, fold))
            check_classes(f"the dev set of fold {place.fold}", found["dev"])
    if place.train_size:
        found["train"] = cut_down(found["train"], place.train_size)
    return found


def pooled(splits: Mapping[str, list[Example]]) -> tuple[list[Example], str]:
    """The examples that folds are drawn from, and the name of the test set that they replace."""
    names = [*splits][:3]
    pool = [example for name in names for example in splits[name]]
    if len({example.id for example in pool}) < len(pool):
        pool = [replace(e, id=f"{name}/{e.id}") for name in names for e in splits[name]]
    return pool, [*names, "test"][2]


def cut_down(examples: Sequence[Example], size: int) -> list[Example]:
    """At most `size` examples, in corpus order, with every label that there is room for."""
    chosen, _ = _sample([Group.of([e]) for e in examples], size, seed="cut-down", rounding=0.0)
    return _in_order(examples, chosen)


def check_classes(title: str, examples: list[Example]) -> None:
    """For the tasks with one label an example: on one class, always saying it scores 100."""
    if len(classes := Group.of(examples).classes) == 1:
        raise TreewiseError(
            f"{title} has only the class {min(classes)!r}, in {len(examples):,} example(s), "
            "so a score on it would say nothing",
            f"Give it examples of another class. A carved split or a fold gets each class that "
            f"has {FREQUENT} unrelated examples, and one for each fold; a `limit` must leave room.",
        )


def _sizes(count: int, shares: Mapping[str, float]) -> dict[str, int]:
    sizes = {name: max(1, round(share * count)) for name, share in sorted(shares.items())}
    if sum(sizes.values()) >= count:
        raise TreewiseError(
            f"carving {' and '.join(sizes)} out of {count} examples leaves none to train on",
            "Give more examples, or smaller shares in `carve`.",
        )
    return sizes


def _groups(examples: Sequence[Example], numbers: Sequence[int] | None) -> list[Group]:
    if numbers is None:
        numbers = grouping(examples, [example.group for example in examples]).numbers
    members = defaultdict(list)
    for example, number in zip(examples, numbers, strict=True):
        members[number].append(example)
    return [*map(Group.of, members.values())]


def _in_order(examples: Sequence[Example], groups: Iterable[Group]) -> list[Example]:
    chosen = {id(example) for group in groups for example in group.members}
    return [example for example in examples if id(example) in chosen]


def _check_size(title: str, own: list[Group], due: int, groups: list[Group]) -> None:
    if size_of(own) < _LEAST * due:
        largest = max(groups, key=lambda group: len(group.members)).members
        raise TreewiseError(
            f"{title} would get {size_of(own):,} example(s) where {due:,} are due: the "
            f"{size_of(groups):,} examples form only {len(groups):,} group(s), and that of example "
            f"{largest[0].id} holds {len(largest):,}",
            "Examples with the same group, document or text stay together. Give more varied "
            "examples, a finer group column, fewer folds, or dev and test files of their own.",
        )


def _folds(groups: list[Group], count: int) -> list[list[Group]]:
    """Deal the groups out, the largest first and class by class, each to the smallest fold."""
    folds: list[list[Group]] = [[] for _ in range(count)]
    sizes = [0] * count
    for group in sorted(
        groups, key=lambda g: (-len(g.members), str(_stratum(g, True)), _lot("fold", g))
    ):
        smallest = sizes.index(min(sizes))
        folds[smallest].append(group)
        sizes[smallest] += len(group.members)
    if count <= len(groups) < sum(sizes):
        for fold in folds:
            fold.sort(key=lambda group: _lot("fold", group))
        for first, step in product(range(count), range(1, min(count, _NEXT_FOLDS + 1))):
            even_out(folds[first], folds[(first + step) % count], Fraction(1, 2))
    spread_classes(folds)
    for number, fold in enumerate(folds, 1):
        _check_size(f"fold {number} of {count}", fold, sum(sizes) // count, groups)
    return folds


def _stratum(group: Group, by_label: bool) -> tuple[str, str | None]:
    """That of most of its members."""
    strata = [
        (e.part, e.instances[0].label if by_label and len(e.instances) == 1 else None)
        for e in group.members
    ]
    return strata[0] if len(strata) == 1 else Counter(sorted(strata, key=str)).most_common(1)[0][0]


def _lot(seed: str, group: Group) -> bytes:
    first = min(example.id for example in group.members)
    return hashlib.sha256(f"{seed}/{first}".encode()).digest()


def _sample(
    groups: Sequence[Group], size: int, seed: str, rounding: float
) -> tuple[list[Group], list[Group]]:
    """About `size` examples and the rest, apportioned among the strata by a divisor method, as
    seats are among parties."""
    one_label_each = all(len(e.instances) == 1 for group in groups for e in group.members)
    strata = defaultdict(list)
    for index, group in enumerate(groups):
        strata[_stratum(group, one_label_each)].append((_lot(seed, group), index))
    queue = []
    for members in strata.values():
        total, before = size_of([groups[index] for _, index in members]), 0
        for lot, index in sorted(members):
            own = len(groups[index].members)
            queue.append(((before + rounding * own) / total, -total, lot, index))
            before += own
    chosen, rest, room = [], [], size
    for *_, index in sorted(queue):
        if len(groups[index].members) < 2 * room:  # nearer to the size with it than without
            chosen.append(groups[index])
            room -= len(groups[index].members)
        else:
            rest.append(groups[index])
    if rest and size and not chosen:
        chosen.append(min(rest, key=lambda group: len(group.members)))
        rest.remove(chosen[0])
    return chosen, rest

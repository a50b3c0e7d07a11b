"""Fixed, stratified samples. They depend on the examples' ids, not on a random generator."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from treewise.config.features import Partition
from treewise.corpus.records import Example
from treewise.errors import TreewiseError

DEV_SHARE = 0.1


def carve(train: Sequence[Example], shares: Mapping[str, float]) -> dict[str, list[Example]]:
    """Split off each share of `train`, and return them with the rest, all in corpus order."""
    sizes = {name: max(1, round(share * len(train))) for name, share in sorted(shares.items())}
    if sum(sizes.values()) >= len(train):
        raise TreewiseError(
            f"carving {' and '.join(sizes)} out of {len(train)} examples leaves none to train on",
            "Give more examples, or smaller shares in `carve`.",
        )
    rest, carved = list(train), {}
    for name, size in sizes.items():
        # Rounding to the nearest leaves a label's only example in the training set.
        chosen = _sample(rest, size, seed=name, rounding=0.5)
        carved[name] = [example for index, example in enumerate(rest) if index in chosen]
        rest = [example for index, example in enumerate(rest) if index not in chosen]
    return {"train": rest, **carved}


def partitioned(splits: Mapping[str, list[Example]], place: Partition) -> dict[str, list[Example]]:
    """The splits of one fold and training size."""
    found = dict(splits)
    if place.folds and place.fold:
        pool, tested = pooled(splits)
        if len(pool) < 2 * place.folds:
            raise TreewiseError(
                f"{len(pool)} examples are too few for {place.folds} folds", "Use fewer."
            )
        order = sorted(pool, key=lambda example: (str(_stratum(example)), _lot("fold", example)))
        own = {example.id for example in order[place.fold - 1 :: place.folds]}
        found |= carve([example for example in pool if example.id not in own], {"dev": DEV_SHARE})
        found[tested] = [example for example in pool if example.id in own]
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


def _stratum(example: Example) -> tuple[str, str | None]:
    return example.part, example.instances[0].label if len(example.instances) == 1 else None


def _lot(seed: str, example: Example) -> bytes:
    return hashlib.sha256(f"{seed}/{example.id}".encode()).digest()


def cut_down(examples: Sequence[Example], size: int) -> list[Example]:
    """At most `size` examples, in corpus order, with every label that there is room for."""
    chosen = _sample(examples, size, seed="cut-down", rounding=0.0)
    return [example for index, example in enumerate(examples) if index in chosen]


def _sample(examples: Sequence[Example], size: int, seed: str, rounding: float) -> set[int]:
    """Apportion `size` among the strata by a divisor method, as seats are among parties."""
    one_label_each = all(len(example.instances) == 1 for example in examples)
    strata = defaultdict(list)
    for index, example in enumerate(examples):
        label = example.instances[0].label if one_label_each else None
        strata[example.part, label].append((_lot(seed, example), index))
    queue = sorted(
        ((rank + rounding) / len(members), -len(members), lot, index)
        for members in strata.values()
        for rank, (lot, index) in enumerate(sorted(members))
    )
    return {index for *_, index in queue[:size]}

"""Fixed, stratified samples. They depend on the examples' ids, not on a random generator."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

from treewise.corpus.records import Example
from treewise.errors import TreewiseError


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
        lot = hashlib.sha256(f"{seed}/{example.id}".encode()).digest()
        strata[example.part, label].append((lot, index))
    queue = sorted(
        ((rank + rounding) / len(members), -len(members), lot, index)
        for members in strata.values()
        for rank, (lot, index) in enumerate(sorted(members))
    )
    return {index for *_, index in queue[:size]}

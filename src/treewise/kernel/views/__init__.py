"""The views, each a set of features of a decision. Tuning them on a file voids its interval."""

from collections.abc import Iterator, Sequence

from treewise.common.errors import TreewiseError
from treewise.corpus.records import Example
from treewise.kernel.readings import Source, Vectors, readings
from treewise.kernel.views import documents, mentions, pairs, relations
from treewise.kernel.views.blocks import Block

_PLAIN = ("core", "words", "vectors", "chain")
ARMS = {  # the views that each stack adds up
    "no-parser": _PLAIN,
    "tags": (*_PLAIN, "tags"),
    "trees": (*_PLAIN, "tags", "tree"),
    "made-up": (*_PLAIN, "tags", "made-up"),
}
_FEATURES = {
    "document": documents,
    "pair": pairs,
    "entity": mentions,
    "relation": relations,
    "role": relations,
    "coref": relations,
}
TASKS = tuple(_FEATURES)
# Each view's function in those modules, and what that function is given to read.
VIEWS: dict[str, tuple[str, Source]] = {
    "core": ("core", "tokens"),
    "words": ("words", "tokens"),
    "vectors": ("vectors", "tokens"),
    "chain": ("tree", "chain"),
    "tags": ("tags", "tags"),
    "tree": ("tree", "parse"),
    "made-up": ("tree", "made-up"),
}


def blocks_of(
    view: str, task: str, examples: Sequence[Example], vectors: Vectors
) -> Iterator[list[Block]]:
    """The blocks of each decision, in order."""
    if task not in _FEATURES:
        raise TreewiseError(f"the kernel model does not serve the task {task!r}", "Use a network.")
    function, source = VIEWS[view]
    features = getattr(_FEATURES[task], function)
    return (features(*decision) for decision in readings(examples, vectors, source))

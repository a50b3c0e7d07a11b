"""Which relations? The view of the trees, fitted again without the features that name a label."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treewise.corpus.records import Example
from treewise.kernel.asking import QuickTest
from treewise.kernel.decisions import Decisions
from treewise.kernel.findings import held_out_contrast
from treewise.kernel.fitting import fit_view, solve_exactly
from treewise.kernel.points import Points, columns_of, kernel, places_of, points_of, scaling_of
from treewise.kernel.readings import Array, Vectors
from treewise.kernel.record import MOST_LABELS, Contrast, Relations
from treewise.kernel.stack import stacked
from treewise.kernel.views import ARMS, blocks_of
from treewise.kernel.views.blocks import Block

MOST_DECISIONS = 2000  # each label takes an exact fit, whose time is cubic


def relations(
    task: str, examples: Sequence[Example], vectors: Vectors, found: QuickTest
) -> Relations:
    """What each of the commonest labels is worth, on held-out training decisions."""
    held_out, scores = found.study.held_out, found.scores
    whole, others = held_out.arms["trees"], ARMS["trees"][:-1]
    decisions = whole.decisions
    if len(decisions) > MOST_DECISIONS:
        examples, decisions = _sample(examples, decisions)
        fits = {v: fit_view(blocks_of(v, task, examples, vectors), decisions) for v in others}
        scores = {view: own[1] for view, (_, own) in fits.items()}
    blocks = list(blocks_of("tree", task, examples, vectors))
    naming = _features_by_label(blocks, examples)
    columns = columns_of(blocks)
    scaling = scaling_of(columns)
    points = points_of(columns, scaling)
    gram, prior = kernel(points, points), decisions.held_out_prior

    def views(of_trees: Array) -> list[Array]:
        return [*(scores[view] for view in others), solve_exactly(of_trees, decisions, ())[1][1]]

    whole = stacked(whole.metric, decisions, prior, views(gram))
    rate = found.study.points_per_bit if held_out.is_converted else None
    losses: dict[str, Contrast] = {}
    for label, features in naming.items():
        own = _only(points, places_of(features, scaling))
        without = whole.stack.log_probabilities(prior, views(gram / kernel(own, own)))
        losses[label] = held_out_contrast(whole, replace(whole, log_probabilities=without), rate)
    return Relations(len(decisions), losses)


def _sample(examples: Sequence[Example], decisions: Decisions) -> tuple[list[Example], Decisions]:
    """Whole groups, as many as fit. If not even two do, some examples of each of two."""
    sizes = np.bincount(decisions.groups)
    order = np.random.default_rng(0).permutation(len(sizes))
    share = len(decisions) / math.ceil(len(decisions) / MOST_DECISIONS)
    chosen = order[: max(np.searchsorted(np.cumsum(sizes[order]), share, "right"), 2)]
    owners = np.repeat(np.arange(len(examples)), [len(e.instances) for e in examples])
    step = math.ceil(sizes[chosen].sum() / MOST_DECISIONS)
    of_groups = (np.unique(owners[decisions.groups == group])[::step] for group in chosen)
    kept = np.sort(np.concatenate([*of_groups]))
    return [examples[number] for number in kept], decisions[np.flatnonzero(np.isin(owners, kept))]


def _features_by_label(
    decisions: list[list[Block]], examples: Sequence[Example]
) -> dict[str, set[str]]:
    """Of the labels that the most decisions name. A feature spells an arc as `nsubj>`."""
    labels = {label for e in examples for text in e.texts for label in text.deprels or () if label}
    arcs = {label + side: label for label in labels for side in "<>"}
    features: dict[str, set[str]] = defaultdict(set)
    uses = Counter[str]()
    for blocks in decisions:
        named = set()
        for feature in (one for block in blocks if isinstance(block, list) for one in block):
            for arc in arcs.keys() & feature.split():
                features[arcs[arc]].add(feature)
                named.add(arcs[arc])
        uses.update(sorted(named))
    return {label: features[label] for label, _ in uses.most_common(MOST_LABELS)}


def _only(points: Points, places: Array) -> Points:
    """A Gaussian kernel is a product over features, so dividing by theirs takes these out."""
    bags = points.bags[:, places]
    return Points(points.dense[:, :0], bags, np.asarray(bags.power(2).sum(axis=1)).ravel())

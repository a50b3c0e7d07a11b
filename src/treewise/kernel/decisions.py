"""The labelled decisions of some examples: their answers, their groups and what each weighs."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treewise.common.errors import TreewiseError
from treewise.corpus.records import Example, Instance
from treewise.kernel.readings import Array, word_span

MOST_PER_SENTENCE = 10
_UNSEEN = 0.5  # added to each label's count, so that none is impossible


@dataclass(frozen=True)
class Decisions:
    labels: list[str]
    answers: Array  # positions in `labels`
    groups: Array  # counted from 0, without gaps
    weights: Array  # 1, or less in a sentence with many decisions

    def __len__(self) -> int:
        return len(self.answers)

    def __getitem__(self, rows: Array) -> "Decisions":
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        return replace(self, answers=self.answers[rows], groups=groups, weights=self.weights[rows])

    @cached_property
    def gold(self) -> list[str]:
        return [self.labels[answer] for answer in self.answers]

    @cached_property
    def one_hot(self) -> Array:
        return np.eye(len(self.labels), dtype=np.float32)[self.answers]

    @cached_property
    def prior(self) -> Array:
        counts = self.weights @ self.one_hot + _UNSEEN
        return counts / counts.sum()

    @cached_property
    def held_out_prior(self) -> Array:
        """[decisions, labels]: the labels' shares in the other groups."""
        own = np.zeros((self.groups.max() + 1, len(self.labels)))
        np.add.at(own, (self.groups, self.answers), self.weights)
        others = own.sum(axis=0) - own + _UNSEEN
        return (others / others.sum(axis=1, keepdims=True))[self.groups]

    def parts(self, count: int) -> list[Array]:
        """The rows of `count` parts of about one size, made of whole groups."""
        sizes = np.bincount(self.groups, self.weights)
        order = np.random.default_rng(0).permutation(len(sizes))
        part = np.empty(len(sizes), int)
        part[order] = count * (np.cumsum(sizes[order]) - sizes[order] / 2) / sizes.sum()
        return [np.flatnonzero(part[self.groups] == number) for number in np.unique(part)]


def decisions_of(
    examples: Sequence[Example], groups: Sequence[int], labels: Sequence[str] = ()
) -> Decisions:
    """`groups` has a number for each example. Labels beyond those given follow them, sorted."""
    rows = [
        (instance.label, group, _sentence(example, instance))
        for example, group in zip(examples, groups, strict=True)
        for instance in example.instances
    ]
    if not rows or any(label is None for label, _, _ in rows):
        raise TreewiseError("the kernel model needs a label for every decision", "Add the labels.")
    gold, numbers, sentences = zip(*rows, strict=True)
    known = [*labels, *sorted(set(gold) - set(labels))]
    position, crowds = {label: i for i, label in enumerate(known)}, Counter(sentences)
    return Decisions(
        known,
        np.array([position[label] for label in gold]),
        np.unique(numbers, return_inverse=True)[1],
        np.array([min(MOST_PER_SENTENCE / crowds[sentence], 1.0) for sentence in sentences]),
    )


def _sentence(example: Example, instance: Instance) -> tuple[object, ...]:
    if not instance.spans:
        return tuple(text.raw for text in example.texts)
    text = example.texts[0]
    first, _ = word_span(text, instance.spans[0])
    return text.raw, bisect_right(text.sentence_starts or (0,), first)

"""What a user's examples hold, and what looks wrong in them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from treewise.corpus.records import Example
from treewise.tasks import TASKS


def label_counts(examples: Sequence[Example]) -> Counter[str]:
    return Counter(i.label for example in examples for i in example.instances if i.label)


def given_trees(examples: Sequence[Example]) -> list[str]:
    """The kinds of tree that every text comes with."""
    texts = [text for example in examples for text in example.texts]
    kinds = {"dependencies": "heads", "constituents": "tree"}
    return [kind for kind, field in kinds.items() if all(getattr(text, field) for text in texts)]


def question(example: Example, task: str) -> object:
    """What two examples share if one repeats the other."""
    spans = () if TASKS[task].labels_spans else example.instances[0].spans
    return tuple(text.raw for text in example.texts), spans


def repeats(examples: Sequence[Example], task: str) -> tuple[int, int]:
    """How many examples repeat an earlier one, and how many are labelled in several ways."""
    answers = defaultdict(set)
    for example in examples:
        answers[question(example, task)].add(frozenset(example.instances))
    return len(examples) - len(answers), sum(len(found) > 1 for found in answers.values())


def warnings(examples: Sequence[Example], task: str) -> Iterator[str]:
    labels = label_counts(examples)
    duplicates, conflicts = repeats(examples, task)
    if duplicates:
        yield (
            f"Examples that repeat an earlier one: {duplicates:,}. They flatter the score of a "
            "dev or test set that is carved from this file."
        )
    if conflicts:
        yield f"Texts that are labelled in more than one way: {conflicts:,}."
    if len(labels) == 1 and not TASKS[task].labels_spans:
        yield "There is only one label, so there is nothing to learn."
    if single := [label for label, count in labels.items() if count == 1]:
        doubt = " Is this the label column?" if len(single) > labels.total() / 2 else ""
        yield f"Labels that occur only once: {len(single):,}, such as {single[0][:40]!r}.{doubt}"

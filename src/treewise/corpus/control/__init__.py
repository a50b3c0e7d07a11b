"""Synthetic corpora, to test that models can learn from trees. One half needs syntax."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from pydantic import Field

from treewise.common.errors import TreewiseError
from treewise.common.schema import Schema
from treewise.common.tasks import TASKS
from treewise.corpus.control.grammar import Grammar
from treewise.corpus.control.tasks import RECIPES, Recipe
from treewise.corpus.formats.request import checked
from treewise.corpus.records import Example
from treewise.corpus.trees import sentences_of

_SMALLEST_SPLIT = 4
_ATTEMPTS = 1000


class _Options(Schema):
    train: int = Field(600, ge=_SMALLEST_SPLIT)
    dev: int = Field(200, ge=_SMALLEST_SPLIT)
    test: int = Field(400, ge=_SMALLEST_SPLIT)
    seed: int = Field(0, ge=0)


def generate(task: str, options: Mapping[str, object]) -> dict[str, list[Example]]:
    """The splits `train`, `dev` and `test`. The options are their sizes, and `seed`."""
    recipe, settings = _recipe(task), checked(_Options, options).model_dump()
    ledger = _Ledger()
    splits = {}
    # Training data comes last, so that its size leaves the other two as they are.
    for split in ("test", "dev", "train"):
        grammar, size = Grammar(f"{task} {split} {settings['seed']}"), settings[split]
        parts = []
        for _ in range(size // 4):
            pair = ledger.unused(partial(recipe.minimal_pair, grammar), split)
            parts += [("attachment", example) for example in pair]
        for turn in range(size - len(parts)):
            [example] = ledger.unused(partial(_lexical, recipe, grammar, turn), split)
            parts.append(("lexical", example))
        splits[split] = [
            replace(example, id=f"{split}-{number}", part=part)
            for number, (part, example) in enumerate(grammar.shuffled(parts), 1)
        ]
    return dict(reversed(splits.items()))


def flat_ceiling(task: str) -> float:
    """The best score, in percent, on the attachment part of a model that reads no tree.

    Such a model decides alike in both readings. A probe may give several labels, and does best
    with both. In `srl` the tree still supplies the candidates, so the bound is for a model that
    labels each alone: at best it finds all 5 arguments of a minimal pair, with 2 false ones.
    """
    _recipe(task)
    return 100 * {"probe": 2 / 3, "biaffine": 10 / 12}.get(TASKS[task].head, 1 / 2)


def _lexical(recipe: Recipe, grammar: Grammar, turn: int) -> list[Example]:
    return [recipe.lexical(grammar, turn)]


def _recipe(task: str) -> Recipe:
    if task not in RECIPES:
        raise TreewiseError(
            f"there is no control corpus for {task!r}", f"Use one of: {', '.join(RECIPES)}."
        )
    return RECIPES[task]


class _Ledger:
    """Keeps each sentence to one split, and each example's words to one draw."""

    def __init__(self) -> None:
        self._split_of: dict[tuple[str, ...], str] = {}
        self._drawn: set[tuple[str, ...]] = set()

    def unused(self, draw: Callable[[], list[Example]], split: str) -> list[Example]:
        for _ in range(_ATTEMPTS):
            examples = draw()
            texts = tuple(text.raw for text in examples[0].texts)
            sentences = dict.fromkeys(_sentences(examples[0]), split)
            if texts not in self._drawn and all(
                self._split_of.get(sentence, split) == split for sentence in sentences
            ):
                self._drawn.add(texts)
                self._split_of.update(sentences)
                return examples
        raise TreewiseError(
            f"the control grammar has run out of sentences for {split!r}", "Ask for fewer examples."
        )


def _sentences(example: Example) -> Iterator[tuple[str, ...]]:
    for text in example.texts:
        yield from (tuple(text.words[start:end]) for start, end in sentences_of(text))

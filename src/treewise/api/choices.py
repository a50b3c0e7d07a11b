"""What the commands tell from a user's file, where `params.yaml` would have to say it."""

from collections.abc import Collection, Sequence

from treewise.components.kinds import Model
from treewise.config.run import GIVEN
from treewise.corpus.checks import given_trees
from treewise.corpus.records import Example
from treewise.parsing.spacy_models import has_pipeline

TEST_SHARE = 0.2
# Where two models disagree on a tenth of them, so many test examples give an interval of ±1 point.
_EXAMPLES_FOR_A_POINT = 4000


def model(metric: str) -> str:
    """Spans with one label each, such as aspects, are classified like any text."""
    return "htnn" if metric == "span-f1" else "depgcn-ex"


def folds(examples: int, seeds: int, margin: float) -> int | None:
    """A fold for each seed costs no further run, and tests on every example."""
    if seeds < 3 or TEST_SHARE * examples >= _EXAMPLES_FOR_A_POINT / margin**2:
        return None
    return next((count for count in (5, 4, 3) if seeds % count == 0), seeds)


def parser(language: str, examples: Sequence[Example], models: Collection[type[Model]]) -> str:
    """The file's own trees if they serve every model, else spaCy, else Stanza."""
    trees = given_trees(examples)
    needs_heads = any(model.structure == "dependencies" for model in models)
    if "dependencies" in trees or (trees and not needs_heads):
        return GIVEN
    return "spacy" if has_pipeline(language) else "stanza"

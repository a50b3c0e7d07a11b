"""The quick test, from parsed examples to all that a verdict needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from treewise.common.errors import TreewiseError
from treewise.corpus.records import Example
from treewise.kernel.decisions import Decisions, decisions_of
from treewise.kernel.findings import CUTS, Finding, Study, study
from treewise.kernel.fitting import MOST_EXACT, FittedView, fit_view
from treewise.kernel.model import State, state_of
from treewise.kernel.readings import Array, Vectors
from treewise.kernel.views import ARMS, VIEWS, blocks_of


@dataclass(frozen=True)
class QuickTest:
    finding: Finding  # the deciding one: that of the first test set, or else `study.held_out`
    tests: dict[str, Finding]
    study: Study
    labels: list[str]  # the columns of each arm's probabilities
    decisions: int  # trained on
    counted: int  # fewer, if a sentence has more than ten
    groups: int
    is_exact: bool
    views: dict[str, FittedView]
    scores: dict[str, Array]  # each view's, of the held-out decisions
    with_parser: State  # for `predict`
    without_parser: State


def quick_test(
    task: str,
    metric: str,
    examples: Sequence[Example],
    groups: Sequence[int],
    vectors: Vectors,
    *,
    tests: Mapping[str, tuple[Sequence[Example], Sequence[int]]] | None = None,
    labels: Sequence[str] = (),
) -> QuickTest:
    """Does a parser help? `groups` has a number for each example, as has each test set's pair."""
    decisions, tests = decisions_of(examples, groups, labels), tests or {}
    of_tests = {title: decisions_of(*pair, decisions.labels) for title, pair in tests.items()}
    check_groups("the training examples", decisions)
    for title, test in of_tests.items():
        check_groups(f"the examples of the test set {title!r}", test)
    views, held_out = {}, {}
    for name in VIEWS:
        blocks = blocks_of(name, task, examples, vectors)
        views[name], held_out[name] = fit_view(blocks, decisions, CUTS)
    found, tested = study(metric, decisions, held_out), {}
    for title, (own, _) in tests.items():
        scores = {name: views[name].scores(blocks_of(name, task, own, vectors)) for name in VIEWS}
        tested[title] = found.tested(of_tests[title], scores)
    with_parser, without_parser = (
        state_of(task, {name: views[name] for name in ARMS[arm]}, found.held_out.arms[arm])
        for arm in ("trees", "no-parser")
    )
    return QuickTest(
        finding=next(iter(tested.values()), found.held_out),
        tests=tested,
        study=found,
        labels=decisions.labels,
        decisions=len(decisions),
        counted=round(decisions.weights.sum()),
        groups=int(decisions.groups.max()) + 1,
        is_exact=len(decisions) <= MOST_EXACT,
        views=views,
        scores={name: own[1] for name, own in held_out.items()},
        with_parser=with_parser,
        without_parser=without_parser,
    )


def check_groups(which: str, decisions: Decisions) -> None:
    if not decisions.groups.any():
        raise TreewiseError(
            f"{which} are all in one group, so no interval can be given",
            "Group them by something finer, or add examples.",
        )

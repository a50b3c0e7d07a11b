"""Every arm of a finished quick test, on a test set that comes later. Nothing is fitted again."""

from collections.abc import Sequence

import numpy as np

from treewise.corpus.records import Example
from treewise.kernel.asking import QuickTest, check_groups
from treewise.kernel.decisions import Decisions, decisions_of
from treewise.kernel.findings import Finding, on_test_set
from treewise.kernel.model import State, state_of, view_of
from treewise.kernel.readings import Array, Vectors
from treewise.kernel.record import Findings
from treewise.kernel.stack import Arm, Stack
from treewise.kernel.views import ARMS, VIEWS, blocks_of


def other_arms(task: str, found: QuickTest) -> dict[str, Array]:
    """What the model with a parser lacks: the made-up view, every stack, and their decisions."""
    arms = found.study.held_out.arms
    state = state_of(task, {"made-up": found.views["made-up"]}, arms["made-up"])
    arrays = {key: value for key, value in state.items() if key.startswith("made-up.")}
    for name, arm in arms.items():
        arrays |= {f"weights.{name}": arm.stack.weights, f"offsets.{name}": arm.stack.offsets}
    trained = arms["trees"].decisions
    return arrays | {key: getattr(trained, key) for key in ("answers", "groups", "weights")}


def further_finding(
    metric: str,
    model: State,
    others: dict[str, Array],
    findings: Findings,
    examples: Sequence[Example],
    groups: Sequence[int],
    vectors: Vectors,
) -> Finding:
    [task], labels = model["task"], model["labels"]
    trained = Decisions(labels, others["answers"], others["groups"], others["weights"])
    stacks = {name: Stack(others[f"weights.{name}"], others[f"offsets.{name}"]) for name in ARMS}
    unscored = np.empty((0, len(labels)))
    arms = {name: Arm(metric, trained, stack, unscored) for name, stack in stacks.items()}
    decisions = decisions_of(examples, groups, labels)
    check_groups("its examples", decisions)
    scores = {
        name: view_of(model | others, name).scores(blocks_of(name, task, examples, vectors))
        for name in VIEWS
    }
    doubt = next(iter(findings.splits.values())).doubt
    return on_test_set(arms, decisions, scores, findings.points_per_bit, doubt)

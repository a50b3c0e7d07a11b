"""Fitting one view: exactly, or past a few thousand decisions through landmarks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from treewise.kernel import ridge
from treewise.kernel.decisions import Decisions
from treewise.kernel.points import Points, Scaling, columns_of, kernel, points_of, scaling_of
from treewise.kernel.readings import Array
from treewise.kernel.views.blocks import Block

MOST_EXACT = 5000  # decisions; the exact fit's time is cubic
LANDMARKS = 2000
_JITTER = 1e-3  # two landmarks may be equal

# By the number of parts that the decisions were cut into, each part being fitted alone.
HeldOut = dict[int, Array]
Solver = Callable[[Array | slice, Decisions], ridge.Solution]


@dataclass(frozen=True)
class FittedView:
    scaling: Scaling
    landmarks: Points  # in an exact fit, all the training decisions
    coefficients: Array

    def scores(self, blocks: Iterable[list[Block]]) -> Array:
        found, stream = [self.coefficients[:0]], iter(blocks)
        while columns := columns_of(islice(stream, ridge.BATCH)):
            points = points_of(columns, self.scaling)
            found.append(kernel(points, self.landmarks) @ self.coefficients)
        return np.vstack(found)


def fit_view(
    blocks: Iterable[list[Block]], decisions: Decisions, cuts: Sequence[int] = ()
) -> tuple[FittedView, HeldOut]:
    columns = columns_of(blocks)
    scaling = scaling_of(columns)
    if len(decisions) <= MOST_EXACT:
        points = points_of(columns, scaling)
        coefficients, held_out = solve_exactly(kernel(points, points), decisions, cuts)
        return FittedView(scaling, points, coefficients), held_out

    # Nyström's method (Williams and Seeger, 2001).
    shares = decisions.weights / decisions.weights.sum()
    chosen = np.random.default_rng(0).choice(len(decisions), LANDMARKS, replace=False, p=shares)
    landmarks = points_of([column[chosen] for column in columns], scaling)
    among = kernel(landmarks, landmarks) + _JITTER * np.eye(LANDMARKS)
    root = ridge.inverse_root(among).astype(np.float32)
    features = np.empty((len(decisions), LANDMARKS), np.float32)
    for start in range(0, len(decisions), ridge.BATCH):
        rows = slice(start, start + ridge.BATCH)
        points = points_of([column[rows] for column in columns], scaling)
        features[rows] = kernel(points, landmarks) @ root
    del columns
    coefficients, held_out = _solve(
        lambda rows, part: ridge.approximate(features[rows], part), decisions, cuts
    )
    return FittedView(scaling, landmarks, root @ coefficients), held_out


def solve_exactly(gram: Array, decisions: Decisions, cuts: Sequence[int]) -> tuple[Array, HeldOut]:
    return _solve(lambda rows, part: ridge.exact(gram[rows][:, rows], part), decisions, cuts)


def _solve(solver: Solver, decisions: Decisions, cuts: Sequence[int]) -> tuple[Array, HeldOut]:
    whole = solver(slice(None), decisions)
    held_out = {1: whole.held_out}
    for count in cuts:
        held_out[count] = np.empty_like(whole.held_out)
        for rows in decisions.parts(count):
            held_out[count][rows] = solver(rows, decisions[rows]).held_out
    return whole.coefficients, held_out

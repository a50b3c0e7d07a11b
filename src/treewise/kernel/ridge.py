"""Kernel ridge regression on one-hot labels, with each group's held-out scores in closed form.

A score estimates a label's probability less its prior. Leaving a group out changes the prior too,
so a column of ones is fitted beside the labels, and the prior is taken off afterwards.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from treewise.kernel.decisions import Decisions
from treewise.kernel.readings import Array

RIDGE = 0.3
BATCH = 4000  # rows held at a time


@dataclass(frozen=True)
class Solution:
    held_out: Array  # [decisions, labels]: the scores of the fit without the decision's group
    coefficients: Array  # [columns, labels]: of the fit to everything


def exact(kernel: Array, decisions: Decisions) -> Solution:
    """With A = (K + ridge I)^-1 and a = A Y, a left-out group's residuals are A[g, g]^-1 a[g]."""
    system = kernel.copy()
    system[np.diag_indices_from(system)] += RIDGE / decisions.weights
    root = inverse_root(system)
    coefficients = root @ (root.T @ _targets(decisions))
    residuals = np.empty_like(coefficients)
    for rows in _groups_by_size(decisions.groups):
        own = root[rows]
        residuals[rows] = np.linalg.solve(own @ own.mT, coefficients[rows])
    return _solution(residuals, coefficients, decisions)


def approximate(features: Array, decisions: Decisions) -> Solution:
    """For K = F F'. With the hat matrix H, the residuals r become (I - H[g, g])^-1 r[g]."""
    scale, width = np.sqrt(decisions.weights[:, None], dtype=np.float32), features.shape[1]
    system = RIDGE * np.eye(width)
    for start in range(0, len(features), BATCH):
        batch = features[start : start + BATCH] * scale[start : start + BATCH]
        system += batch.T @ batch
    root, targets = inverse_root(system).astype(np.float32), _targets(decisions)
    coefficients = root @ (root.T @ (features.T @ (targets * scale**2)))
    residuals = (targets - features @ coefficients) * scale
    for rows in _groups_by_size(decisions.groups):
        own = (features[rows.ravel()] @ root).reshape(*rows.shape, width)
        own *= scale[rows]
        if rows.shape[1] <= width:
            residuals[rows] = np.linalg.solve(np.eye(rows.shape[1]) - own @ own.mT, residuals[rows])
        else:  # the same by Woodbury's identity, in a smaller system
            rest = np.eye(width) - own.mT @ own
            residuals[rows] += own @ np.linalg.solve(rest, own.mT @ residuals[rows]).astype("f")
    return _solution(residuals / scale, coefficients, decisions)


def inverse_root(system: Array) -> Array:
    """R such that R R' is the inverse of the symmetric `system`, which is overwritten."""
    lower = linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    (invert,) = linalg.get_lapack_funcs(["trtri"], [lower])
    return invert(lower, lower=True, overwrite_c=True)[0].T


def _targets(decisions: Decisions) -> Array:
    return np.pad(decisions.one_hot, ((0, 0), (0, 1)), constant_values=1)


def _solution(residuals: Array, coefficients: Array, decisions: Decisions) -> Solution:
    scores = _targets(decisions) - residuals
    return Solution(
        scores[:, :-1] - scores[:, -1:] * decisions.held_out_prior,
        (coefficients[:, :-1] - coefficients[:, -1:] * decisions.prior).astype(np.float32),
    )


def _groups_by_size(groups: Array) -> Iterator[Array]:
    """Arrays [groups, size] of rows, so that groups of one size are solved together."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    for size in np.unique(sizes):
        rows, step = order[sizes == size].reshape(-1, size), max(BATCH // size, 1)
        yield from (rows[start : start + step] for start in range(0, len(rows), step))

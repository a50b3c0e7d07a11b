"""Arc marginals of single-root, non-projective dependency trees (Koo et al., 2007)."""

import math

import torch
from torch import Tensor

# Words that strongly choose each other would leave the Laplacian singular, even in float64.
_LOG_FLOOR = math.log(1e-11)


def tree_marginals(
    arc_scores: Tensor, root_scores: Tensor, lengths: Tensor
) -> tuple[Tensor, Tensor]:
    """The probability of each arc and each root, where a tree weighs exp(sum of its scores).

    This is Eq. 8-9 of Wang et al. (2020), by the matrix-tree theorem. It runs in float64. A score
    more than 25 below its best rival is raised to that bound, which matters only where the
    words' favourite heads form a cycle that is so strong.

    Args:
        arc_scores: [batch, head, dependent]
        root_scores: [batch, word]
        lengths: [batch] words in each text; scores beyond them are ignored

    Returns:
        Arcs and roots, in the shapes and type of the scores; zero on padding and the diagonal.
    """
    positions = torch.arange(root_scores.shape[1], device=root_scores.device)
    is_word = positions < torch.as_tensor(lengths, device=positions.device)[:, None]
    is_arc = is_word[:, :, None] & is_word[:, None, :] & (positions[:, None] != positions)

    # Every word has one head or is the root, and every tree has one root: so shifting a word's
    # scores, or all the root scores, changes no probability.
    arcs = arc_scores.double().masked_fill(~is_arc, -torch.inf)
    best_head = arcs.detach().amax(1).nan_to_num(neginf=0.0)
    roots = (root_scores.double() - best_head).masked_fill(~is_word, -torch.inf)
    best_root = roots.detach().amax(1, keepdim=True).nan_to_num(neginf=0.0)
    arcs = (arcs - best_head[:, None]).clamp(min=_LOG_FLOOR).exp() * is_arc
    roots = (roots - best_root).clamp(min=_LOG_FLOOR).exp() * is_word

    # With the root weights added to one row, the Laplacian's determinant is Z of Eq. 8.
    # Padding gets a block of the identity.
    laplacian = torch.diag_embed(arcs.sum(1) + ~is_word) - arcs
    laplacian[:, 0] += roots
    inverse = _inverse(laplacian.mT)

    # A marginal is the derivative of log Z by a score.
    arcs = (arcs * (inverse.diagonal(dim1=1, dim2=2)[:, None] - inverse)).clamp(min=0)
    roots = (roots * inverse[:, 0]).clamp(min=0)
    totals = arcs.sum(1) + roots + ~is_word  # 1 but for rounding
    return (arcs / totals[:, None]).to(arc_scores.dtype), (roots / totals).to(root_scores.dtype)


def _inverse(matrices: Tensor) -> Tensor:
    # Near the floor, entries reach 1e11 and only their differences count. Solving the transposed
    # system keeps those differences accurate, in the result and in its gradient; `inv`, in either
    # orientation, spoils one of the two.
    identity = torch.eye(matrices.shape[1], dtype=matrices.dtype, device=matrices.device)
    if matrices.is_cpu and torch.get_num_threads() > 1:
        # MKL's batched LU fails on large matrices once torch.set_num_threads has been called.
        return torch.stack([torch.linalg.solve_ex(one, identity).result for one in matrices])
    return torch.linalg.solve_ex(matrices, identity.expand_as(matrices)).result

"""The best single-root dependency tree, by the algorithm of Chu, Liu and Edmonds."""

import numpy as np
import torch
from torch import Tensor


def decode_tree(arc_scores: Tensor, root_scores: Tensor) -> Tensor:
    """Each word's head [n], -1 for the root, in the tree whose scores have the highest sum.

    `arc_scores` [head, dependent] and `root_scores` [word] are one text's, finite and unpadded.
    Given marginals, this is the tree with the most correct heads in expectation.
    """
    size = len(root_scores) + 1  # node 0 stands above the root
    scores = np.zeros((size, size))
    scores[:, 1:] = torch.cat([root_scores[None], arc_scores]).detach().cpu().double().numpy()
    np.fill_diagonal(scores, 0)
    scores[0] -= size * np.ptp(scores) + 1  # a second root now costs more than it could gain
    np.fill_diagonal(scores, -np.inf)
    return torch.as_tensor(_best_heads(scores)[1:] - 1, device=root_scores.device)


def _best_heads(scores: np.ndarray) -> np.ndarray:
    contractions = []
    while len(cycle := _cycle(heads := scores.argmax(0))):
        # The cycle becomes one node, the last. An arc that enters it displaces one of its own.
        rest = np.setdiff1d(np.arange(len(scores)), cycle)
        entering = scores[np.ix_(rest, cycle)] - scores[heads[cycle], cycle]
        leaving = scores[np.ix_(cycle, rest)]
        contractions.append((heads, rest, cycle[entering.argmax(1)], cycle[leaving.argmax(0)]))
        scores = np.pad(scores[np.ix_(rest, rest)], (0, 1), constant_values=-np.inf)
        scores[:-1, -1], scores[-1, :-1] = entering.max(1), leaving.max(0)
    for expanded, rest, entries, exits in reversed(contractions):
        from_cycle = heads[:-1] == len(rest)
        expanded[rest] = np.where(from_cycle, exits, rest.take(heads[:-1], mode="clip"))
        expanded[entries[heads[-1]]] = rest[heads[-1]]
        heads = expanded
    return heads


def _cycle(heads: np.ndarray) -> np.ndarray:
    """The nodes of one cycle; none if every node descends from node 0."""
    ancestors = np.append(0, heads[1:])
    for _ in range(len(heads).bit_length()):
        ancestors = ancestors[ancestors]
    cycle = [ancestors.max()]  # so many steps up, every node has reached node 0 or a cycle
    if cycle[0] == 0:
        return ancestors[:0]
    while heads[cycle[-1]] != cycle[0]:
        cycle.append(heads[cycle[-1]])
    return np.array(cycle)

import networkx as nx
import pytest
import torch
from support.nn_oracles import all_trees, tree_scores

from treewise.nn import decode_tree


def decoded(arcs, roots):
    """[1, n], with the root's head written as the oracle writes it."""
    return decode_tree(arcs, roots)[None] % (len(roots) + 1)


@pytest.mark.parametrize("n", range(1, 6))
@pytest.mark.parametrize("ties", [False, True])
def test_no_single_root_tree_scores_higher(n, ties):
    torch.manual_seed(n)
    for _ in range(100):
        arcs, roots = torch.randn(n, n).double(), torch.randn(n).double() + 1
        if ties:
            arcs, roots = arcs.round(), roots.round()
        tree = decoded(arcs, roots)
        assert (all_trees(n) == tree).all(1).any()
        best = tree_scores(arcs, roots, all_trees(n)).max()
        assert tree_scores(arcs, roots, tree).item() == pytest.approx(best.item())


def test_a_longer_text_agrees_with_networkx():
    torch.manual_seed(0)
    arcs, roots = torch.rand(30, 30), torch.zeros(30)
    arcs, roots[7] = arcs + arcs.T, 100
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(
        (h, d, arcs[h, d].item()) for h in range(30) for d in range(30) if d not in (h, 7)
    )
    heads = {d: h for h, d in nx.maximum_spanning_arborescence(graph).edges}
    assert decode_tree(arcs, roots).tolist() == [heads.get(d, -1) for d in range(30)]

import random
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treewise.corpus.brackets import parse_brackets
from treewise.corpus.dependencies import random_heads
from treewise.corpus.records import ROOT
from treewise.corpus.trees import binarize, join_trees, project, random_tree, split_leaves, tile

forests = st.builds(
    lambda length, seed, cut: tuple(
        ROOT if word in cut else head
        for word, head in enumerate(random_heads(length, random.Random(seed)))
    ),
    st.integers(1, 12),
    st.integers(0, 999),
    st.sets(st.integers(0, 11), max_size=2),
)
trees = forests.map(lambda heads: project(heads, None, None))


def read(text):
    return parse_brackets(text)[1]


def check_well_formed(tree):
    """Walk the tree as its parents give it: preorder, children tiling parents, one-word leaves."""
    children = [[] for _ in tree.spans]
    for node, parent in enumerate(tree.parents[1:], 1):
        children[parent].append(node)
    visited, pending = [], [0]
    while pending:
        node = pending.pop()
        visited.append(node)
        pending += reversed(children[node])
        start, end = tree.spans[node]
        spans = [tree.spans[child] for child in children[node]] or [(start, start + 1)]
        assert [start, *(span[1] for span in spans)] == [*(span[0] for span in spans), end]
    assert visited == list(range(len(tree.spans)))
    assert tree.parents[0] == ROOT
    return children


def test_binarizing_collapses_chains_and_marks_new_nodes():
    tree = read("(S (VP (A a) (NP (NN b)) (C c) (D d)))")
    assert binarize(tree, "left") == read("(S (@S (@S (A a) (NP b)) (C c)) (D d))")
    assert binarize(tree, "right") == read("(S (A a) (@S (NP b) (@S (C c) (D d))))")
    assert binarize(read("(S (NP (NN a)))"), "left") == read("(S a)")


@given(trees, st.sampled_from(["left", "right"]))
def test_binarizing_keeps_every_constituent(tree, direction):
    binary = binarize(tree, direction)
    assert {len(children) for children in check_well_formed(binary)} <= {0, 2}
    assert len(binary.spans) == 2 * tree.spans[0][1] - 1
    assert set(tree.spans) <= set(binary.spans)


def test_joining():
    first, second = "(S (A a) (B b))", "(C c)"
    assert join_trees([read(first), read(second)]) == read(f"(DOC {first} {second})")
    assert join_trees([read(first)]) == read(first)


def test_splitting_leaves():
    tree = read("(S (NP (A ab)) (B c))")
    assert split_leaves(tree, [2, 1]) == read("(S (NP (A (A a) (A b))) (B c))")
    with pytest.raises(ValueError, match="at least one piece"):
        split_leaves(tree, [2, 0])


@given(trees)
def test_tiles_are_the_nodes_inside_a_span_whose_parents_are_not(tree):
    for start, end in combinations(range(tree.spans[0][1] + 1), 2):
        inside = [n for n, span in enumerate(tree.spans) if start <= span[0] and span[1] <= end]
        assert tile(tree, (start, end)) == [n for n in inside if tree.parents[n] not in inside]


def test_projection_labels_phrases():
    heads = (1, 2, ROOT, 5, 5, 2, ROOT)
    pos = ("DET", "NOUN", "VERB", "ADP", "DET", "NOUN", "INTJ")
    deprels = ("det", "nsubj:pass", "root", "case", "det", "obl", "root")
    assert project(heads, pos, deprels) == read(
        "(DOC (S (NP (DET a) (NOUN a)) (VERB a) (PP (ADP a) (DET a) (NOUN a))) (INTJ a))"
    )


@given(forests)
def test_a_phrase_is_the_unbroken_run_of_a_words_descendants(heads):
    def governs(word, other):
        return other == word or (other != ROOT and governs(word, heads[other]))

    expected = {(0, len(heads))}
    for word in range(len(heads)):
        outside = [-1, len(heads), *(o for o in range(len(heads)) if not governs(word, o))]
        start, end = max(o for o in outside if o < word) + 1, min(o for o in outside if o > word)
        expected |= {(start, end), (word, word + 1)}
    tree = project(heads, None, None)
    check_well_formed(tree)
    assert sorted(tree.spans) == sorted(expected)


def test_random_trees_take_every_binary_shape():
    rng = random.Random(0)
    shapes = {random_tree(5, rng) for _ in range(400)}
    assert len(shapes) == 14  # the fourth Catalan number
    assert all(binarize(tree, "left") == tree for tree in shapes)
    assert random_tree(1, rng) == read("(X a)")


@pytest.mark.parametrize("heads", [range(-1, 2999), [*range(1, 3000), ROOT]], ids=["right", "left"])
def test_deep_trees(heads):
    tree = project(heads, None, None)
    binary = binarize(split_leaves(join_trees([tree, tree]), [2] * 6000), "right")
    check_well_formed(binary)
    assert len(binary.spans) == 2 * 12_000 - 1
    assert tile(binary, (0, 6000)) == [1]

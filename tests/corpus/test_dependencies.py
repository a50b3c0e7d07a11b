import random
from collections import Counter
from itertools import pairwise

import networkx
from hypothesis import given
from hypothesis import strategies as st

from treewise.corpus.dependencies import random_heads, shortest_path
from treewise.corpus.records import ROOT, check_heads


def test_random_trees_are_uniform():
    rng = random.Random(0)
    counts = Counter(random_heads(4, rng) for _ in range(64 * 200))
    for heads in counts:
        check_heads(heads)
        assert heads.count(ROOT) == 1
    assert len(counts) == 4**3
    chi_square = sum((count - 200) ** 2 / 200 for count in counts.values())
    assert chi_square < 103.4  # the 99.9th percentile at 63 degrees of freedom
    assert random_heads(1, rng) == (ROOT,)


@given(st.integers(0, 999), st.integers(0, 18), st.integers(0, 18))
def test_paths_between_words_agree_with_networkx(seed, first, second):
    heads = random_heads(19, random.Random(seed))
    graph = networkx.Graph((word, head) for word, head in enumerate(heads) if head != ROOT)
    steps = pairwise(networkx.shortest_path(graph, first, second))
    expected = [a if heads[a] == b else b for a, b in steps]
    assert shortest_path(heads, (first, first + 1), (second, second + 1)) == expected


def test_paths_between_spans():
    heads = (1, 2, ROOT, 4, 2, ROOT)
    assert shortest_path(heads, (0, 2), (3, 5)) == [1, 4]
    assert shortest_path(heads, (0, 2), (1, 3)) == []
    assert shortest_path(heads, (0, 2), (5, 6)) is None


def test_a_long_path():
    assert shortest_path(range(-1, 2999), (0, 1), (2999, 3000)) == list(range(1, 3000))

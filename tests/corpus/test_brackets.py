import pytest

from treewise.common.errors import TreewiseError
from treewise.corpus.brackets import MAX_DEPTH, parse_brackets, split_trees, unescape
from treewise.corpus.records import Tree


@pytest.mark.parametrize("wrapper", ["{}", "( {} )", "(ROOT {})", "(TOP\n\t{})\r\n", "((TOP {}))"])
def test_annotation_and_wrapper_are_stripped(wrapper):
    text = "(S-1 (NP-SBJ=2 (-NONE- *T*-1)) (NP-TMP (NN Today)) (VP (VBZ rains) (-LRB- -LRB-)))"
    assert parse_brackets(wrapper.format(text)) == (
        ["Today", "rains", "("],
        Tree(
            ((0, 3), (0, 1), (0, 1), (1, 3), (1, 2), (2, 3)),
            ("S", "NP", "NN", "VP", "VBZ", "-LRB-"),
            (-1, 0, 1, 0, 3, 3),
        ),
    )


def test_a_wrapper_of_several_phrases_stays():
    assert parse_brackets("((UH Oh) (. !))")[1].labels == ("ROOT", "UH", ".")


def test_one_word_may_hold_a_no_break_space():
    assert parse_brackets("(TOP (CD 3\xa01\\/4))") == (
        ["3\xa01/4"],
        Tree(((0, 1),), ("CD",), (-1,)),
    )


def test_escapes_inside_words():
    assert unescape(r"f-LRB-x-rrb-\*-LSB--RCB-") == "f(x)*[}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no words"),
        ("(S (-NONE- *))", "no words"),
        ("(S (NN a)", "lacks 1 closing"),
        ("(S (NN a)))", "outside"),
        ("(NN a) (NN b)", "outside"),
        ("rain", "outside"),
        ("(NP a b)", "more than its word"),
        ("(NP a (NN b))", "more than its word"),
        ("(NP (NN a) b)", "more than its word"),
        ("(NP (NN a) (b))", "lacks a word"),
        ("(NP (NN a) ())", "lacks a word"),
        ("(S " * (MAX_DEPTH + 1), "levels deep"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_trees_are_refused(text, cause):
    with pytest.raises(TreewiseError, match=cause):
        parse_brackets(text)


def test_the_deepest_tree_allowed():
    levels = MAX_DEPTH - 1
    words, tree = parse_brackets("(S (A a) " * levels + "(B b)" + ")" * levels)
    assert len(words) == MAX_DEPTH
    assert tree.spans[tree.parents[-1]] == (MAX_DEPTH - 2, MAX_DEPTH)


def test_trees_are_split_with_their_first_lines():
    lines = ["\n", "(A a) (B\r\n", "\n", "  b)\n", "(C c)"]
    assert list(split_trees(lines)) == [(2, "(A a)"), (2, "(B\n\n  b)"), (5, "(C c)")]


@pytest.mark.parametrize("second", ["(S (A a)", "(A a))", "title", "(" * (MAX_DEPTH + 1)], ids=len)
def test_splitting_names_the_line(second):
    with pytest.raises(TreewiseError) as caught:
        list(split_trees(["(A a)", second, "(B b)"]))
    assert caught.value.line == 2

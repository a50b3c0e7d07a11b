import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treewise.common.errors import TreewiseError
from treewise.corpus import splitting
from treewise.corpus.folds import draw_folds
from treewise.corpus.groups import groups_of
from treewise.corpus.records import Example, Instance, Text
from treewise.corpus.split_ids import split_by_ids
from treewise.corpus.splitting import cut_down

LABELS = st.lists(st.sampled_from("aaaabbc"), min_size=10, max_size=200)


def examples(labels):
    return [
        Example(f"{n:03}", (Text(f"t {n}"),), (Instance(label),)) for n, label in enumerate(labels)
    ]


def carve(whole, shares):
    return splitting.carve(whole, shares, groups_of(whole))


def ids(some):
    return [example.id for example in some]


def counts(some):
    return Counter(example.instances[0].label for example in some)


@given(LABELS)
def test_carving_is_a_stratified_partition_in_corpus_order(labels):
    whole = examples(labels)
    splits = carve(whole, {"dev": 0.1, "test": 0.3})
    assert sorted(key for split in splits.values() for key in ids(split)) == ids(whole)
    assert all(ids(split) == sorted(ids(split)) for split in splits.values())
    assert 0 <= len(splits["test"]) - round(0.3 * len(whole)) <= 2  # it may be lent classes
    assert counts(splits["train"]).keys() == counts(whole).keys()
    for label, count in counts(whole).items():
        assert counts(splits["dev"])[label] == pytest.approx(0.1 * count, abs=1.2)


@given(LABELS, st.integers(3, 250))
def test_a_cut_down_corpus_has_every_label_and_lies_within_a_larger_one(labels, size):
    whole = examples(labels)
    sample = cut_down(whole, size)
    assert len(sample) == min(size, len(whole))
    assert counts(sample).keys() == counts(whole).keys()
    assert set(sample) <= set(cut_down(whole, size + 5))
    assert sample == cut_down(whole[::-1], size)[::-1]


def test_sentences_with_any_number_of_instances_are_sampled_from_all_over():
    whole = [
        replace(example, instances=example.instances * (n % 3), part="ab"[n % 2])
        for n, example in enumerate(examples("x" * 200))
    ]
    sample = cut_down(whole, 40)
    assert Counter(example.part for example in sample) == {"a": 20, "b": 20}
    assert {example.id[0] for example in sample} == {"0", "1"}


def test_something_must_be_left_to_train_on():
    with pytest.raises(TreewiseError, match="none to train on"):
        carve(examples("ab"), {"dev": 0.1, "test": 0.1})


SHARES = {"dev": 0.1, "test": 0.2}


def by_authors(seed, authors=60):
    """Synthetic: each author writes 1 to 20 examples, and leans to some of the classes."""
    rng, labels, groups = random.Random(seed), [], []
    for author in range(authors):
        own = rng.choices("abc", [6 * rng.random(), 3 * rng.random(), 1], k=rng.randint(1, 20))
        labels += own
        groups += [f"author {author}"] * len(own)
    return [replace(e, group=group) for e, group in zip(examples(labels), groups, strict=True)]


def folds_of(whole, count):
    splits = {"train": whole[:-20], "dev": whole[-20:-10], "test": whole[-10:]}
    return [split_by_ids(whole, fold, None) for fold in draw_folds(splits, "", count)]


def assert_apart_and_in_proportion(splits, whole, shares):
    assert sorted(key for split in splits.values() for key in ids(split)) == ids(whole)
    authors = [{example.group for example in split} for split in splits.values()]
    assert sum(map(len, authors)) == len(set().union(*authors))
    for name, share in shares.items():
        for label, count in counts(whole).items():
            assert counts(splits[name])[label] == pytest.approx(share * count, abs=6, rel=0.15)


@given(LABELS, st.sampled_from([1, 2]))
def test_train_has_every_class_and_each_split_the_frequent_ones(labels, group_size):
    whole = examples(labels * 2)
    numbers = [n // group_size for n in range(len(whole))]
    splits = splitting.carve(whole, SHARES, numbers)
    having = Counter(label for _, label in set(zip(numbers, labels * 2, strict=True)))
    frequent = {label for label, groups in having.items() if groups >= 5}
    assert all(frequent <= counts(split).keys() for split in splits.values())
    assert counts(splits["train"]).keys() == counts(whole).keys()


@pytest.mark.parametrize("share", [0.004, 0.07, 0.15, 0.6])
@pytest.mark.slow
def test_any_share_of_many_groups_is_met(share):
    whole = examples("aaab" * 2500)
    dev = splitting.carve(whole, {"dev": share}, [n % 9000 for n in range(10_000)])["dev"]
    assert counts(dev) == pytest.approx({"a": 7500 * share, "b": 2500 * share}, rel=0.05, abs=2)


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_whole_and_the_classes_in_proportion_in_any_order_of_rows(seed):
    whole = by_authors(seed)
    splits = carve(whole, SHARES)
    assert_apart_and_in_proportion(splits, whole, SHARES)
    shuffled = carve(random.Random(seed).sample(whole, len(whole)), SHARES)
    assert all(sorted(ids(shuffled[name])) == ids(splits[name]) for name in splits)


def test_folds_and_their_dev_sets_keep_groups_whole():
    whole = by_authors(0)
    folds = folds_of(whole, 4)
    assert sorted(key for fold in folds for key in ids(fold["test"])) == ids(whole)
    for fold, backwards in zip(folds, folds_of(whole[::-1], 4), strict=True):
        assert_apart_and_in_proportion(fold, whole, {"test": 0.25})
        assert all(ids(backwards[name])[::-1] == ids(fold[name]) for name in fold)


def test_groups_that_are_too_large_are_refused():
    whole = [replace(e, group="x" * (n > 3)) for n, e in enumerate(examples("ab" * 50))]
    with pytest.raises(TreewiseError, match=r"only 5 group\(s\), and that of example 004 holds 96"):
        carve(whole, SHARES)
    with pytest.raises(TreewiseError, match=r"of 3 would get \d example"):
        folds_of(whole, 3)


def test_a_fold_or_its_dev_set_of_one_class_is_refused():
    with pytest.raises(TreewiseError, match="of 3 has only the class 'a'"):
        folds_of(examples("a" * 40 + "bb"), 3)
    with pytest.raises(TreewiseError, match="dev set of fold 1 has only the class 'a'"):
        folds_of(examples("a" * 40 + "bb"), 2)


def test_a_tiny_file_still_gets_a_dev_set_of_two_classes():
    rows = [Example(str(n), (Text(f"text {n}"),), (Instance("ab"[n % 2]),)) for n in range(7)]
    for split in carve(rows, {"dev": 0.1}).values():
        assert {example.instances[0].label for example in split} == {"a", "b"}

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treewise.corpus.records import Example, Instance, Text
from treewise.corpus.splitting import carve, cut_down
from treewise.errors import TreewiseError

LABELS = st.lists(st.sampled_from("aaaabbc"), min_size=10, max_size=200)


def examples(labels):
    return [Example(f"{n:03}", (Text("t"),), (Instance(label),)) for n, label in enumerate(labels)]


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
    assert len(splits["test"]) == round(0.3 * len(whole))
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

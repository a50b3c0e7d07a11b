import pytest

from treewise.common.errors import TreewiseError
from treewise.corpus.checks import check_shared_labels, has_one_label_a_span, metric_for
from treewise.corpus.metrics import score_labels
from treewise.corpus.records import Example, Instance, Text


def examples(*labels):
    return [Example(str(n), (Text("x"),), (Instance(label),)) for n, label in enumerate(labels)]


def test_spans_with_one_label_each_are_classified():
    soup, bread, also = (Instance(label, (span,)) for label, span in SPANS)
    aspects = [Example("1", (Text("soup bread"),), (soup, bread))]
    nested = [Example("1", (Text("soup bread"),), (soup, bread, also))]
    assert (has_one_label_a_span(aspects), metric_for("entity", aspects)) == (True, "accuracy")
    assert (has_one_label_a_span(nested), metric_for("entity", nested)) == (False, "span-f1")


SPANS = [("good", (0, 4)), ("bad", (5, 10)), ("food", (5, 10))]


@pytest.mark.parametrize(
    ("task", "labels", "negative", "metric"),
    [
        ("relation", ["owns", "NA"], None, "tacred"),
        ("relation", ["owns", "false"], None, "tacred:false"),
        ("relation", ["other", "none"], None, "tacred"),
        ("relation", ["other", "none"], "other", "tacred:other"),
        ("relation", ["Part(e1,e2)", "Other"], None, "semeval"),
        ("document", ["true", "false"], None, "accuracy"),
        ("document", ["a", "a", "a", "a", "b"], None, "macro-f1"),
        ("document", ["spam", "ham"], "ham", "tacred:ham"),
    ],
)
def test_the_default_metric_suits_the_labels(task, labels, negative, metric):
    assert metric_for(task, examples(*labels), negative=negative) == metric


def test_a_named_class_is_the_only_one_left_out():
    scores = score_labels("tacred:other", ["none", "none", "other"], ["none", "other", "other"])
    assert (scores["precision"], scores["recall"]) == (100, 50)


@pytest.mark.parametrize(
    ("chosen", "negative", "complaint"),
    [("tacred", None, "--negative LABEL"), ("accuracy", "a", "does not leave out 'a'")],
)
def test_a_metric_that_does_not_suit_is_refused(chosen, negative, complaint):
    with pytest.raises(TreewiseError, match=complaint):
        metric_for("relation", examples("a", "b"), chosen, negative)


def test_a_test_set_with_other_names_for_all_classes_is_refused():
    with pytest.raises(TreewiseError, match="no label of test, such as '0', occurs in train"):
        check_shared_labels({"train": examples("a", "b"), "test": examples("0", "1")})

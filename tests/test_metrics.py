import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from treewise.common.errors import TreewiseError
from treewise.corpus import metrics


def read_answers(path):
    return dict(line.split() for line in path.read_text().splitlines() if line.strip())


@pytest.mark.parametrize(("case", "official"), [(1, 64.09), (2, 6.35), (3, 11.11), (5, 44.44)])
def test_semeval_gives_the_official_scorers_figures(mirror, case, official):
    [folder] = mirror.glob("sahitya0000/*/*/corpus/SemEval2010_task8_scorer-v1.2")
    key = read_answers(folder / f"answer_key{case}.txt")
    proposed = read_answers(folder / f"proposed_answer{case}.txt")
    predicted = [proposed.get(number, metrics.NO_LABEL) for number in key]
    assert round(metrics.score_labels("semeval", [*key.values()], predicted)["f1"], 2) == official


def test_semeval_needs_the_direction_and_leaves_out_other():
    gold = ["A(e1,e2)", "A(e2,e1)", "Other", "Other"]
    predicted = ["A(e1,e2)", "A(e1,e2)", "A(e2,e1)", "Other"]
    assert metrics.score_labels("semeval", gold, predicted) == pytest.approx(
        {"precision": 100 / 3, "recall": 50, "f1": 40}
    )


def noisy_labels(labels, seed):
    generator = np.random.default_rng(seed)
    gold, other = generator.choice(labels, (2, 200))
    return gold.tolist(), np.where(generator.random(200) < 0.5, gold, other).tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("metric", "unscored", "average"),
    [("macro-f1", [], "macro"), ("tacred", ["no_relation"], "micro"), ("span-f1", [""], "micro")],
)
def test_f1_matches_scikit_learn(metric, unscored, average, seed):
    gold, predicted = noisy_labels([*"abcd", *unscored], seed)
    expected = precision_recall_fscore_support(gold, predicted, labels=[*"abcd"], average=average)
    found = metrics.score_labels(metric, gold, predicted)
    assert [*found.values()] == pytest.approx([100 * value for value in expected[:3]])


def test_macro_f1_is_over_the_classes_of_the_gold_data():
    gold, predicted = ["a", "a", "b"], ["a", "c", "b"]
    expected = 100 * f1_score(gold, predicted, labels=["a", "b"], average="macro")
    assert metrics.score_labels("macro-f1", gold, predicted)["f1"] == pytest.approx(expected)


def test_two_way_accuracy_comes_with_the_positive_classes_f1():
    gold, predicted = noisy_labels(["0", "1"], 0)
    found = metrics.score("accuracy", pd.DataFrame({"gold": gold, "predicted": predicted}))
    assert found == pytest.approx(
        {
            "accuracy": 100 * accuracy_score(gold, predicted),
            "f1": 100 * f1_score(gold, predicted, pos_label="1"),
        }
    )


def test_the_positive_classes_f1_comes_with_accuracy():
    gold, predicted = noisy_labels(["0", "1"], 0)
    found = metrics.score("positive-f1", pd.DataFrame({"gold": gold, "predicted": predicted}))
    *oracle, _ = precision_recall_fscore_support(gold, predicted, pos_label="1", average="binary")
    names = "precision", "recall", "f1", "accuracy"
    expected = dict(zip(names, [*oracle, accuracy_score(gold, predicted)], strict=True))
    assert found == pytest.approx({name: 100 * value for name, value in expected.items()})
    assert metrics.headline("positive-f1") == "f1"


def test_other_labels_have_no_positive_class():
    with pytest.raises(TreewiseError, match="needs the labels 0 and 1, and here is 'yes'"):
        metrics.score_labels("positive-f1", ["0", "yes"], ["0", "0"])


def test_the_three_span_scores_treat_a_non_constituent_differently():
    decisions = pd.DataFrame(
        [("a", "a", True, True), ("a", "", True, True), ("a", "a", False, False)],
        columns=["gold", "predicted", "constituent", "covered"],
    )
    found = metrics.score("span-f1", decisions)
    assert [found["f1_const"], found["f1_all"], found["f1_tiled"]] == pytest.approx(
        [200 / 3, 50, 80]
    )


@pytest.mark.parametrize("metric", metrics.TITLES)
def test_no_decisions_score_zero(metric):
    assert metrics.score_labels(metric, [], [])[metrics.headline(metric)] == 0

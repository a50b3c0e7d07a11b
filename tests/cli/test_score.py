import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.commands import treewise

from treewise.serving.matching import matched

GOLD = "1\tCause-Effect(e1,e2)\n2\tCause-Effect(e2,e1)\n3\tOther\n4\tMessage-Topic(e1,e2)\n"


def scored(tmp_path, predicted, metric, **options):
    (tmp_path / "gold.txt").write_text(GOLD)
    (tmp_path / "predicted.txt").write_text(predicted)
    files = tmp_path / "gold.txt", tmp_path / "predicted.txt"
    return treewise("score", *files, "--metric", metric, "--json", **options)


def test_keys_are_matched_by_id(tmp_path):
    predicted = "2\tCause-Effect(e1,e2)\r\n1\tCause-Effect(e1,e2)\r\n3\tOther\r\n4\tOther\r\n"
    # Cause-Effect: one of two in the right direction. Message-Topic: missed.
    assert json.loads(scored(tmp_path, predicted, "semeval").stdout)["score"] == (50 + 0) / 2
    assert json.loads(scored(tmp_path, predicted, "accuracy").stdout)["score"] == 50


@pytest.mark.parametrize(
    ("predicted", "complaint"),
    [
        ("9\tOther\n", "'9' is not in"),
        ("1\tOther\n1\tOther\n", "line 2: the id '1' occurs twice"),
        ("1\tOther\n2\tOther\n3\tOther\n", "1 example(s) have no prediction, such as '4'"),
        ("Other\n" * 3, "3 predictions for the 4 examples"),
        ("0\n1\n2\n0\n", "'0' is none of the gold file's"),
        ("other\nother\nother\nCause-Effect(e1,e2)\n", "'other' is none of the gold file's"),
    ],
)
def test_predictions_that_do_not_fit_are_refused(tmp_path, predicted, complaint):
    assert complaint in scored(tmp_path, predicted, "semeval", succeeds=False).output


def written(folder, name, rows):
    (folder / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return folder / name


def compared(*arguments):
    return json.loads(treewise("score", *arguments, "--json").stdout)


@pytest.fixture
def systems(tmp_path):
    """Two files of one system, then one of another. The first is right on whole documents."""
    rights = [[n // 20 % 3 > 0 for n in range(600)]] * 2 + [[n % 2 for n in range(600)]]
    return [
        written(tmp_path, f"{name}.tsv", [(f"e{n}", "ba"[right]) for n, right in enumerate(row)])
        for name, row in zip("pqr", rights, strict=True)
    ]


@pytest.mark.parametrize(
    ("header", "row", "flags"),
    [
        ([], lambda n: (f"e{n}", "a", n // 20), ["--group-column", "3"]),
        ([("id", "label", "doc")], lambda n: (f"e{n}", "a", n // 20), ["--group-column", "doc"]),
        ([("id", "text", "label")], lambda n: (f"e{n}", f"text{n // 20}", "a"), []),
        (
            [("id", "text", "label", "doc")],
            lambda n: (f"e{n}", f"text{n}", "a", n // 20),
            ["--group-column", "doc"],
        ),
    ],
)
def test_against_is_the_paired_test_of_the_groups(tmp_path, systems, header, row, flags):
    gold = written(tmp_path, "gold.tsv", [*header, *map(row, range(600))])
    found = compared(gold, *systems[:2], "--against", systems[2], "--metric", "accuracy", *flags)
    expected = stats.ttest_1samp([100 * (document % 3 > 0) - 50 for document in range(30)], 0)
    assert (found["gain"], found["groups"]) == (pytest.approx(100 / 6), 30)
    assert found["p"] == pytest.approx(expected.pvalue, rel=0.01)
    assert found["low"] == pytest.approx(expected.confidence_interval().low, abs=0.02)


def test_against_takes_several_files_after_one_flag_or_after_each(tmp_path, systems):
    gold = written(tmp_path, "gold.tsv", [(f"e{n}", "a") for n in range(600)])
    (p, q, r), metric = systems, ("--metric", "accuracy")
    once = compared(gold, r, "--against", p, q, *metric)
    assert once == compared(*metric, gold, r, "--against", p, f"--against={q}")
    assert once["high"] < 0
    assert "Files: 1 against 2" in treewise("score", gold, r, "--against", p, q, *metric).stdout
    for files, complaint in [
        ((p, q), "need others"),
        ((p, "--against"), "needs files"),
        ((p, p, "--against", r), "named twice"),
        ((p, "--agianst", r), "No such option"),
    ]:
        assert complaint in treewise("score", gold, *files, *metric, succeeds=False).output


def test_spans_are_compared_too(tmp_path):
    def lines(name, records):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    def predicted(count):
        span = {"start": 0, "end": 3, "labels": ["PER"]}
        return ({"text": text, "spans": [span] * (n < count)} for n, text in enumerate(texts))

    texts = [f"Ann {n}x" for n in range(40)]
    gold = lines(
        "gold.jsonl", ({"text": t, "e1_start": 0, "e1_end": 3, "label": "PER"} for t in texts)
    )
    files = lines("a.jsonl", predicted(40)), "--against", lines("b.jsonl", predicted(10))
    found = compared(gold, *files, "--metric", "span-f1", "--task", "entity")
    assert (found["gain"], found["groups"]) == (pytest.approx(100 - 40), 40)
    assert 30 < found["low"] < 60


PREDICTED = ["Cause-Effect(e1,e2)", "Other", "Other", "Message-Topic(e1,e2)"]  # the second is wrong
GOLD_TEXTS = "text\tlabel\n很好\ta\n不好\tb\n很差\tb\n"
QUOTED = [f'"{label}"' for label in PREDICTED]


def rows(header, template, labels=QUOTED, step=-1):
    numbered = [template.format(n=n, label=label) for n, label in enumerate(labels, 1)]
    return "\n".join([header, *numbered[::step]])


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(PREDICTED),
        json.dumps(PREDICTED, indent=1),
        "\n".join(["prediction", *QUOTED]),
        rows("id,prediction", "{n},{label}"),
        rows("example,score,pred", "{n},0.5,{label}"),
        rows("ID,label,Predicted", "{n},Other,{label}"),
        rows("score,prediction", "0.{n},{label}", step=1),
        rows("", '{{"id": {n}, "prediction": {label}}}'),
        pd.DataFrame({"prediction": PREDICTED}).to_csv(),
    ],
)
def test_predictions_as_other_programs_write_them(tmp_path, content):
    assert json.loads(scored(tmp_path, content, "accuracy").stdout)["score"] == 75


@pytest.mark.parametrize("gold", ["a\nb\nb\n", "label\na\nb\nb\n", "1,a\n2,b\n3,b\n", GOLD_TEXTS])
@pytest.mark.parametrize("predicted", ["a\nb\na\n", "3\ta\n2\tb\n1\ta\n"])
def test_gold_files_without_named_ids(tmp_path, gold, predicted):
    for name, content in {"gold.txt": gold, "p.txt": predicted}.items():
        (tmp_path / name).write_text(content)
    found = compared(tmp_path / "gold.txt", tmp_path / "p.txt", "--metric", "accuracy")
    assert found["score"] == pytest.approx(200 / 3)


def test_lists_and_frames_are_matched_too():
    gold = pd.DataFrame({"text": ["It is", "It is not", "Is it"], "label": [1, 0, 1]}, [9, 4, 6])
    for truth, predicted in [
        ([1, 0, 1], np.array([1, 0, 0])),
        (gold, [1, 0, 0]),
        (gold, pd.DataFrame({"prediction": [0, 0, 1]}, [6, 4, 9])),
    ]:
        [table] = matched(truth, [predicted], None, {}, "accuracy").tables
        assert table[["gold", "predicted"]].agg("".join).tolist() == ["101", "100"]


@pytest.mark.parametrize("columns", [("id", "label"), ("id", "text", "label")])
@pytest.mark.parametrize("predicted", ["1\ta\n2\ta\n3\tb\n", "1\ta\n3\tb\n", "a\na\nb", "a\nb"])
def test_gold_rows_without_a_label_are_not_scored(tmp_path, columns, predicted):
    frame = pd.DataFrame({"id": [1, 2, 3], "text": ["x y", "y z", "z x"], "label": [*"a-b"]})
    frame[[*columns]].to_csv(gold := tmp_path / "gold.csv", index=False)
    (tmp_path / "p.txt").write_text(predicted)
    found = compared(gold, tmp_path / "p.txt", "--metric", "accuracy")
    assert (found["score"], found["gold"]) == (100, 2)


def test_predictions_may_go_by_a_column_that_is_not_called_id(tmp_path):
    def files(numbers):
        texts = [(n, f"Text {n}", label) for n, label in zip(numbers, "aab", strict=True)]
        gold = written(tmp_path, "gold.tsv", [("row", "text", "label"), *texts])
        return gold, written(tmp_path, "p.tsv", sorted((n, label) for n, _, label in texts))

    metric = "--metric", "accuracy"
    assert compared(*files([30, 20, 10]), *metric)["score"] == 100
    assert "--id-column row" in treewise("score", *files([3, 2, 1]), *metric, succeeds=False).output
    assert compared(*files([3, 2, 1]), *metric, "--id-column", "row")["score"] == 100


def test_the_class_that_means_no_relation(tmp_path):
    def command(negative, *flags):
        gold = written(tmp_path, "gold.tsv", enumerate(["owns", "owns", negative, negative]))
        predicted = written(tmp_path, "p.tsv", enumerate(["owns", negative, negative, negative]))
        return gold, predicted, "--metric", "tacred", *flags

    for arguments in (["NA"], ["FALSE"], ["apart", "--negative", "apart"]):
        assert compared(*command(*arguments))["score"] == pytest.approx(200 / 3)
    assert "without apart" in treewise("score", *command("apart", "--negative", "apart")).stdout
    assert "--negative LABEL" in treewise("score", *command("apart"), succeeds=False).output
    refusal = treewise("score", *command("apart", "--negative", "x"), succeeds=False).output
    assert "no example has the label 'x'" in refusal


def test_a_text_of_a_span_task_without_a_prediction_is_refused(tmp_path):
    marked = [("<e1>Ann</e1> ran", "PER"), ("<e1>Rome</e1> fell", "LOC")]
    gold = written(tmp_path, "gold.tsv", [("text", "label"), *marked])
    (tmp_path / "p.jsonl").write_text(json.dumps({"text": "Ann ran", "spans": []}))
    flags = "--metric", "span-f1", "--task", "entity"
    refusal = treewise("score", gold, tmp_path / "p.jsonl", *flags, succeeds=False).output
    assert "no prediction, such as 'Rome fell'" in refusal

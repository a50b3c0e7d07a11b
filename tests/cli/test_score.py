import json

import pytest
from scipy import stats
from support.commands import treewise

GOLD = "1\tCause-Effect(e1,e2)\n2\tCause-Effect(e2,e1)\n3\tOther\n4\tMessage-Topic(e1,e2)\n"


def scored(tmp_path, predicted, metric, **options):
    (tmp_path / "gold.txt").write_text(GOLD)
    (tmp_path / "predicted.txt").write_text(predicted)
    files = tmp_path / "gold.txt", tmp_path / "predicted.txt"
    return treewise("score", *files, "--metric", metric, "--json", **options)


def test_keys_are_matched_by_id_and_a_missing_one_is_a_miss(tmp_path):
    predicted = "2\tCause-Effect(e1,e2)\r\n1\tCause-Effect(e1,e2)\r\n3\tOther\r\n"
    result = scored(tmp_path, predicted, "semeval")
    # Cause-Effect: one of two in the right direction. Message-Topic: missed.
    assert json.loads(result.stdout)["score"] == pytest.approx((50 + 0) / 2)
    assert "missed: 1" in result.stderr
    assert json.loads(scored(tmp_path, predicted, "accuracy").stdout)["score"] == 50


@pytest.mark.parametrize(
    ("predicted", "complaint"),
    [("9\tOther\n", "'9' is not in"), ("1\tOther\n1\tOther\n", "line 2: the id '1' occurs twice")],
)
def test_stray_and_repeated_ids_are_refused(tmp_path, predicted, complaint):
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

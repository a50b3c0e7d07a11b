import json

import pytest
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

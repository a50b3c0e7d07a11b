import csv
import json
import shutil

import mlflow.pyfunc
import pandas as pd
import pytest
from support.commands import json_lines, rows_for, treewise, write_rows

import treewise as library
from treewise.common.tasks import TASKS


@pytest.mark.parametrize("task", TASKS)
def test_every_task_goes_from_raw_text_to_scored_predictions(trained, task, tmp_path):
    model, file = trained(task)
    out = tmp_path / "predicted.jsonl"
    treewise("predict", model, file, "--out", out)
    found = [json.loads(line) for line in out.read_text().splitlines()]
    assert [row["id"] for row in found] == [str(n + 1) for n in range(len(rows_for(task)))]
    spans = TASKS[task].labels_spans
    metric = ("span-f1", "--task", task) if spans else ("accuracy",)
    assert (
        json.loads(treewise("score", file, out, "--json", "--metric", *metric).stdout)["score"] > 90
    )
    for row in found:
        for span in row["spans"] if spans else ():
            assert row["text"][span["start"] : span["end"]] == span["text"]
        if not spans:
            assert sum(row["probabilities"].values()) == pytest.approx(1, abs=1e-5)
            assert isinstance(row["structure_margin"], float)


def test_predictions_equal_those_that_training_scored(trained):
    model, file = trained("relation")
    (stored,) = model.glob("work/runs/*/*/decisions/dev.weights.parquet")
    found = {row["id"]: row for row in json_lines(treewise("predict", model, file))}
    decisions = pd.read_parquet(stored)
    assert len(decisions) == 4
    for row in decisions.itertuples():
        probability = found[row.example]["probabilities"][row.predicted]
        assert probability == pytest.approx(row.probability, abs=1e-5)


def test_a_moved_model_answers_alike_through_every_door(trained, tmp_path):
    model, _ = trained("document")
    moved = shutil.copytree(model, tmp_path / "moved", ignore=shutil.ignore_patterns("work"))
    texts = ["Mei sold the unheard-of 😀.", "Omar loved the boat."]
    expected = json_lines(treewise("predict", model, "-", stdin="\n".join(texts)))
    assert [row["label"] for row in expected] == ["sold", "loved"]
    assert library.load(moved).predict(texts) == expected
    assert library.load(moved).predict([{"text": text} for text in texts]) == expected
    frame = pd.DataFrame({"text": texts})
    assert mlflow.pyfunc.load_model(str(moved)).predict(frame) == expected


def test_a_formula_stays_text_in_csv(trained, tmp_path):
    file = write_rows(tmp_path / "rows.csv", [{"id": "@1", "text": "=SUM(A1) sold"}])
    treewise("predict", trained("document")[0], file, "--out", tmp_path / "out.csv")
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (row["id"], row["text"]) == ("'@1", "'=SUM(A1) sold")


def test_a_broken_row_leaves_the_earlier_output_file(trained, tmp_path):
    file = write_rows(tmp_path / "rows.csv", [*rows_for("relation"), {"text": "No marks."}])
    (out := tmp_path / "out.jsonl").write_text("earlier")
    result = treewise("predict", trained("relation")[0], file, "--out", out, succeeds=False)
    assert "line 42" in result.output
    assert out.read_text() == "earlier"


def test_a_damaged_or_later_model_is_refused(trained, tmp_path):
    model, file = trained("document")
    copy = shutil.copytree(model, tmp_path / "copy", ignore=shutil.ignore_patterns("work"))
    weights, description = copy / "weights.safetensors", copy / "model.json"
    weights.write_bytes(weights.read_bytes()[:-9])
    assert "truncated" in treewise("predict", copy, file, succeeds=False).output
    description.write_text(json.dumps(json.loads(description.read_text()) | {"format_version": 99}))
    assert "Upgrade treewise" in treewise("predict", copy, file, succeeds=False).output

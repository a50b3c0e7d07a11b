import json
from statistics import mode

import pytest
from support.commands import json_lines, treewise, write_rows
from support.exports import OF_RELATIONS, OF_REVIEWS, RELATIONS, lines
from support.reading import read_own
from support.tables import written

DUTCH = [
    "Het eten was vanavond erg lekker en de bediening vriendelijk",
    "Wij komen nooit meer terug",
]


def test_check_shows_the_first_examples_with_their_spans(tmp_path):
    file = written(tmp_path / "a.json", OF_RELATIONS["spert.json"])
    shown = treewise("check", file, "--task", "relation").stdout
    assert "<e2>Tide Co</e2> was founded by <e1>Ravi</e1> ." in shown
    sample = json.loads(treewise("check", file, "--task", "relation", "--json").stdout)["sample"]
    read = [(one["label"], one["subject"]["text"], one["object"]["text"]) for one in sample]
    assert read == RELATIONS


@pytest.mark.slow
@pytest.mark.parametrize(("task", "files"), [("relation", OF_RELATIONS), ("document", OF_REVIEWS)])
def test_each_export_is_predicted_for(trained, tmp_path, task, files):
    for name, content in files.items():
        file = written(tmp_path / name, content)
        sample = json.loads(treewise("check", file, "--task", task, "--json").stdout)["sample"]
        found = json_lines(treewise("predict", trained(task)[0], file))
        keys = ("id", "text", "subject", "object")
        assert [[*map(one.get, keys)] for one in found] == [[*map(one.get, keys)] for one in sample]


@pytest.mark.parametrize(("task", "files"), [("relation", OF_RELATIONS), ("document", OF_REVIEWS)])
def test_each_export_is_scored_without_naming_its_task(tmp_path, task, files):
    for name, content in files.items():
        file, predicted = written(tmp_path / name, content), tmp_path / "predicted.jsonl"
        rows = [(one.id, one.instances[0].label) for one in read_own(file, task)[0]]
        commonest = mode(label for _, label in rows)
        written(predicted, lines({"id": id, "label": commonest} for id, _ in rows))
        scored = treewise("score", file, predicted, "--metric", "accuracy", "--json")
        assert json.loads(scored.stdout)["score"] == pytest.approx(200 / 3), name


@pytest.mark.parametrize("negative", ["NA", "None", "no_relation"])
def test_a_negative_class_is_no_relation_whatever_its_name(tmp_path, negative):
    gold = written(tmp_path / "gold.tsv", f"1\t{negative}\n2\t{negative}\n3\ta\n4\tb\n")
    predicted = written(tmp_path / "predicted.tsv", f"1\t{negative}\n2\t{negative}\n3\ta\n4\ta\n")
    scored = treewise("score", gold, predicted, "--metric", "tacred", "--json")
    assert json.loads(scored.stdout)["score"] == pytest.approx(50)


@pytest.mark.slow
def test_another_language_is_identified_and_not_predicted_for(trained, tmp_path):
    rows = [{"text": f"{text} {n}", "label": text[0]} for n in range(8) for text in DUTCH]
    file, (model, _) = write_rows(tmp_path / "a.csv", rows), trained("document")
    checked = treewise("check", file, "--task", "document", "--json")
    assert json.loads(checked.stdout)["language"] == "nl"
    refused = treewise("predict", model, file, succeeds=False)
    assert "% nl" in refused.output

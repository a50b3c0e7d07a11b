"""A user's files in the XML formats need no flag for reading them."""

import json
import re
from functools import partial
from itertools import permutations, product

import pytest
from sklearn.metrics import accuracy_score, f1_score
from support.commands import NAMES, SMALL, THINGS, json_lines, treewise, write_rows
from support.parsers import spacy_settings
from support.reading import read_own


def write_aspects(folder):
    def aspect(text, term, polarity):
        at = text.index(term)
        offsets = f'from="{at}" to="{at + len(term)}"'
        return f'<aspectTerm term="{term}" polarity="{polarity}" {offsets}/>'

    sentences = ""
    for name, good, bad in product(NAMES[:2], THINGS, THINGS):
        if good != bad:
            text = f"{name} loved the {good} but hated the {bad}."
            aspects = aspect(text, good, "positive") + aspect(text, bad, "negative")
            sentences += f"<sentence><text>{text}</text>{aspects}</sentence>\n"
    (folder / "reviews.xml").write_text(f"<sentences>\n{sentences}</sentences>")


def write_ddi(folder):
    for name, thing in product(NAMES, THINGS):
        sentences = ""
        for verb, label in (("mend", 'ddi="true" type="effect"'), ("sold", 'ddi="false"')):
            text = f"{name} {verb} {thing}"
            sentences += (
                f'<sentence id="{verb}" text="{text}">'
                f'<entity id="a" charOffset="0-{len(name) - 1}" type="drug" text="{name}"/>'
                f'<entity id="b" charOffset="{len(name) + 6}-{len(text) - 1}" type="group" '
                f'text="{thing}"/>'
                f'<pair id="{verb}" e1="a" e2="b" {label}/></sentence>'
            )
        (folder / f"{name}-{thing}.xml").write_text(f"<document>{sentences}</document>")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("write", "task", "instances", "metric"),
    [(write_aspects, "entity", 80, "accuracy"), (write_ddi, "relation", 40, "tacred")],
)
def test_check_train_predict_and_score(tmp_path, require, write, task, instances, metric):
    spacy_settings(require)
    data, model = tmp_path / "data", tmp_path / "model"
    data.mkdir()
    write(data)
    checked = json.loads(treewise("check", data, "--task", task, "--json").stdout)
    assert (checked["examples"], checked["instances"]) == (40, instances)
    training = "--train", data, "--out", model, "--epochs", 2, "--lang", "en"
    treewise("train", "--task", task, *training, "--vectors", "none", "--tracking-uri", "none")

    predicted = treewise("predict", model, data)
    (tmp_path / "predicted.jsonl").write_text(predicted.stdout)
    scoring = "--metric", metric, "--task", task, "--json"
    scored = treewise("score", data, tmp_path / "predicted.jsonl", *scoring)
    gold = [one.label for example in read_own(data, task)[0] for one in example.instances]
    labels = [one["label"] for row in json_lines(predicted) for one in row.get("spans") or [row]]
    expected = f1_score(gold, labels, labels=[*{*gold} - {"no_relation"}], average="micro")
    assert json.loads(scored.stdout)["score"] == pytest.approx(100 * expected)

    for file in data.iterdir():
        file.write_text(re.sub(r' (polarity|ddi)="\w+"( type="\w+")?', "", file.read_text()))
    assert json_lines(treewise("predict", model, data)) == json_lines(predicted)


def test_accuracy_is_not_won_by_giving_a_span_every_label(tmp_path):
    write_aspects(tmp_path)
    span = {"start": 15, "end": 19, "labels": ["negative", "positive"]}
    row = {"text": "Anna loved the boat but hated the piano.", "spans": [span]}
    (tmp_path / "all.jsonl").write_text(json.dumps(row))
    files = tmp_path / "reviews.xml", tmp_path / "all.jsonl"
    refused = treewise("score", *files, "--task", "entity", "--metric", "accuracy", succeeds=False)
    assert "line 1: a span has several labels" in refused.output


@pytest.mark.parametrize(("neutral", "metric"), [(40, "accuracy"), (6, "macro-f1")])
@pytest.mark.slow
def test_a_csv_of_aspects_is_classified_by_a_dependency_model(tmp_path, require, neutral, metric):
    spacy_settings(require)
    rows = [
        {
            "sentence": f"{name} loved the {good} but hated the {bad}.",
            "aspect": one,
            "polarity": label,
        }
        for name, (good, bad) in product(NAMES[:2], permutations(THINGS, 2))
        for one, label in ((good, "positive"), (bad, "negative"))
    ]
    rows += [
        {"sentence": f"We saw a car {n} times.", "aspect": "car", "polarity": "neutral"}
        for n in range(neutral)
    ]
    file, test = write_rows(tmp_path / "a.csv", rows), tmp_path / "test.csv"
    test.write_text(
        file.read_text().replace("Anna", "Lena").replace("Omar", "Paul").replace("We", "I")
    )
    model, flags = tmp_path / "model", ["--train", file, "--test", test, "--epochs", 2, *SMALL]
    treewise("train", "--task", "entity", "--out", model, *flags)
    record = json.loads((model / "run.json").read_text())
    assert (record["settings"]["model"], record["settings"]["one_label"]) == ("depgcn-ex", True)

    predicted = treewise("predict", model, test)
    spans = [span for row in json_lines(predicted) for span in row["spans"]]
    assert [len(span["labels"]) for span in spans] == [1] * len(rows)
    gold, found = [row["polarity"] for row in rows], [span["labels"][0] for span in spans]
    oracle = accuracy_score if metric == "accuracy" else partial(f1_score, average="macro")
    expected = pytest.approx(100 * oracle(gold, found))
    assert record["scores"]["weights"]["test"][metric.removeprefix("macro-")] == expected
    (tmp_path / "said.jsonl").write_text(predicted.stdout)
    scoring = "--task", "entity", "--metric", metric, "--json"
    assert (
        json_lines(treewise("score", test, tmp_path / "said.jsonl", *scoring))[0]["score"]
        == expected
    )

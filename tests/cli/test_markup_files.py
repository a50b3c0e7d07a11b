"""A user's files in the XML formats need no flag for reading them."""

import json
import re
from itertools import product

import pytest
from sklearn.metrics import f1_score
from support.commands import NAMES, THINGS, json_lines, treewise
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

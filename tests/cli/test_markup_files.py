"""A user's files in the XML formats need no flag but the task."""

import json
import re
from itertools import product

import pytest
from support.commands import NAMES, SMALL, THINGS, json_lines, treewise
from support.parsers import spacy_settings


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


@pytest.mark.parametrize(
    ("write", "task", "instances", "metric", "headline"),
    [
        (write_aspects, "entity", 80, "accuracy", "accuracy"),
        (write_ddi, "relation", 40, "tacred", "f1"),
    ],
)
def test_check_train_predict_and_score(tmp_path, require, write, task, instances, metric, headline):
    spacy_settings(require)
    data, model = tmp_path / "data", tmp_path / "model"
    data.mkdir()
    write(data)
    checked = json.loads(treewise("check", data, "--task", task, "--json").stdout)
    assert (checked["examples"], checked["instances"]) == (40, instances)
    training = "--train", data, "--test", data, "--out", model, "--epochs", 2
    treewise("train", "--task", task, *training, *SMALL, "--lang", "en")
    recorded = json.loads((model / "run.json").read_text())["scores"]["weights"]["test"][headline]

    predicted = treewise("predict", model, data)
    (tmp_path / "predicted.jsonl").write_text(predicted.stdout)
    scoring = "--metric", metric, "--task", task, "--json"
    scored = treewise("score", data, tmp_path / "predicted.jsonl", *scoring)
    assert json.loads(scored.stdout)["score"] == pytest.approx(recorded)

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

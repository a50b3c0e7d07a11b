"""A stage whose output changes must get a new revision, or an installed release would show
stale results.

When a change is meant, raise the stage's number in treewise.steps.versions and run this file
with TREEWISE_RECORD=1, which stores the new output under the new revision, and never under an
old one. Floats get a tolerance, as their last bits depend on the processor.
"""

import json
import os
from pathlib import Path

import pandas as pd
import pytest
from support.components import MODELS
from support.distributed import SIZE, project_datasets, write_supplied_datasets
from support.parsers import spacy_settings
from support.training import train_control

from treewise import kernel
from treewise.common.tasks import TASKS
from treewise.config.features import FeatureSettings
from treewise.corpus.control import generate
from treewise.corpus.loading import load
from treewise.corpus.records import Text
from treewise.corpus.splitting import cut_down
from treewise.features.encoded import Encoded
from treewise.features.transformer import FrozenTransformer
from treewise.features.vocabulary import build_vocabulary
from treewise.parsing import open_parser
from treewise.steps import recipes
from treewise.steps.versions import REVISIONS
from treewise.training.record import RunRecord
from treewise.training.stored import load_model

STORE = Path(__file__).with_name("revisions.json")
SENTENCE = "The old ferry (built in 1962) still crosses the strait. Nobody minds."


def digest(content):
    return recipes.digest(content)[:12]


def check(stage, output):
    """`output` maps names to digests or numbers. A new name, such as a new model's, is free."""
    known, key = json.loads(STORE.read_text()), f"{stage} {REVISIONS.get(stage, '')}".strip()
    if os.environ.get("TREEWISE_RECORD"):
        known[key] = output | known.get(key, {})
        STORE.write_text(json.dumps(known, indent=1, sort_keys=True) + "\n")
    assert key in known, "record the new revision's output"
    for name, value in known[key].items():
        expected = value if isinstance(value, str) else pytest.approx(value, rel=2e-3)
        assert output[name] == expected, name


def test_read(tmp_path):
    write_supplied_datasets(tmp_path)
    output = {}
    for name, dataset in project_datasets().items():
        folder = tmp_path / "data" / ("conll2012" if dataset.format == "conll2012" else name)
        if dataset.synthetic or folder.exists():
            as_released = dataset.model_copy(update={"counts": dict.fromkeys(dataset.counts, SIZE)})
            splits = load(as_released, folder).splits
            shown = repr([splits, cut_down(splits["train"], 5)])
            output[name] = digest(shown.replace(", group=''", ""))  # release 1 had no such field
    check("read", output)


def test_parse(require):
    parser = open_parser(spacy_settings(require), "en")
    parses = {str(one): next(parser.parse([Text(SENTENCE)], one)) for one in (False, True)}
    check("parse", {name: digest(repr(parsed)) for name, parsed in parses.items()})


def test_features():
    output = {}
    for task in TASKS:
        splits = generate(task, {"train": 24})
        for name, changes in {
            "": {},
            " random characters": {"trees": "random", "units": "characters"},
        }.items():
            settings = FeatureSettings(task=task, forest=True, **changes)
            vocabulary, _ = build_vocabulary(splits, settings)
            tables = Encoded.of(splits["train"], settings, vocabulary).tables
            output[task + name] = digest([repr(vocabulary), [t.tolist() for t in tables.values()]])
    check("encode", output)


def test_states(small_transformer):
    (states,) = FrozenTransformer(small_transformer).encode(
        [(SENTENCE, [(0, 3), (8, 13), (24, 28)])]
    )
    check(
        "states",
        {str(unit): float(abs(row.astype(float)).mean()) for unit, row in enumerate(states)},
    )


def test_train(tmp_path):
    output = {}
    for task in TASKS:
        names = MODELS if task in ("relation", "srl") else ["htnn"]
        runs = [f"{name}+sch" if MODELS[name].structure != "none" else name for name in names]
        for run in train_control(tmp_path, task, runs, size=48, epochs=1, lr=0.005).runs:
            output[f"{task} {run.model}"] = RunRecord.load(Path(run.folder)).curve[0]["train_loss"]
    for task in kernel.TASKS:
        [run] = train_control(tmp_path, task, ["kernel"], size=48).runs
        learned = load_model(Path(run.folder, "model")).fitted
        for view in learned["views"]:
            output[f"{task} kernel {view}"] = float(abs(learned[f"{view}.coefficients"]).mean())
    check("train", output)


def test_analyse(tmp_path):
    runs = ["depgcn-ex+sch", "depgcn-in+sch"]
    output = {
        f"{run.model} {path.stem} {column}": float(values.abs().mean())
        for run in train_control(
            tmp_path, "relation", runs, analyse=True, size=48, epochs=1, lr=0.005
        ).runs
        for path in Path(run.analysis).glob("*.parquet")
        for column, values in pd.read_parquet(path).select_dtypes("float").items()
        if values.notna().any()
    }
    assert output
    check("evaluate", output)

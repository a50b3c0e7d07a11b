import json
import os
import shutil
from pathlib import Path

import pytest

from treewise.common.errors import TreewiseError
from treewise.config.arms import wanted_runs
from treewise.config.loading import load_params
from treewise.config.params import Params

SHIPPED = Path(__file__).parents[2]
SMALL = """\
suites:
  quick:
    toy:
      runs: [bilstm, depgcn-ex+sch]
      settings: {parser: given, lr: 2e-3, seeds: [1, 2], search: {delta: [0.5, 1]}}
datasets:
  toy: {task: relation, format: control}
"""


def load(tmp_path, text=SMALL, **overrides):
    path = tmp_path / "params.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_params(tmp_path, overrides)


@pytest.mark.parametrize("suite", load_params(SHIPPED).suites)
def test_every_shipped_suite_is_valid(suite):
    assert wanted_runs(load_params(SHIPPED, {"suite": suite}))


def test_only_sch_is_swept(tmp_path):
    runs = [request.run for request in wanted_runs(load(tmp_path))]
    assert [(r.name, r.seed, r.described().get("delta")) for r in runs] == [
        ("bilstm", 1, None),
        ("bilstm", 2, None),
        ("depgcn-ex+sch", 1, 0.5),
        ("depgcn-ex+sch", 2, 0.5),
        ("depgcn-ex+sch", 1, 1.0),
        ("depgcn-ex+sch", 2, 1.0),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert load(tmp_path, SMALL.replace("\n", "\r\n").encode(encoding)) == load(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lr:", "lrr:", r"line 5: unknown key suites.quick.toy.settings.lrr. Did you mean 'lr'"),
        ("task:", "tsak:", r"line 7: unknown key datasets.toy.tsak. Did you mean 'task'"),
        (
            "control}",
            "x, source: {foldr: a}}",
            r"line 7: unknown key .*foldr. Did you mean 'folder'",
        ),
        ("2e-3", "fast", r"line 5: .*lr cannot be 'fast'. Input should be a valid number"),
        ("2e-3", "-1", r"lr cannot be -1. Input should be greater than 0"),
        ("2e-3", ".nan", r"lr cannot be nan"),
        ("[1, 2]", "[1, true]", r"seeds.1 cannot be True"),
        ("[1, 2]", "[]", r"seeds cannot be \[\]"),
        ("bilstm", "bilstn", r"line 3: .*unknown model: 'bilstn'. Did you mean 'bilstm'"),
        ("bilstm", "bilstm+sch", r"bilstm has only the flat one"),
        ("bilstm", "pooling+joint", r"pooling has only the flat one"),
        ("given", "given, trees: random", r"bilstm reads no given tree"),
        ("given", "given, entities: none, finetune: true", r"always reads markers"),
        ("datasets:", "vectors: {v: {spacy: a, transformer: b}}\ndatasets:", r"line 6: .*Give one"),
        ("given", "spcy", r"unknown parser: 'spcy'. Did you mean 'spacy'"),
        ("given", "given, limit: {trian: 5}", r"unknown split: 'trian'. Did you mean 'train'"),
        ("control}", "contrl}", r"unknown format: 'contrl'. Did you mean 'control'"),
        ("control}", "control, metric: span-f1}", r"span-f1 is only for the span tasks"),
        ("runs: [", "presets: []\n      runs: [", r"line 4: .*earlier release. `treewise upgrade"),
        ("2e-3", "[0.1, 0.2]", r"To try several values, write `search: {lr: \[0.1, 0.2\]}`"),
        ("runs: [", "runs: [[", r"line \d: this is not valid YAML"),
        ("datasets:", "suites: {}\ndatasets:", r"line 6: .*duplicate key"),
    ],
)
def test_a_mistake_is_told_by_place_and_remedy(tmp_path, old, new, message):
    with pytest.raises(TreewiseError, match=message):
        load(tmp_path, SMALL.replace(old, new))


def test_overrides_are_checked_and_typed(tmp_path):
    with pytest.raises(TreewiseError, match=r"--config: unknown key suit. Did you mean 'suite'"):
        load(tmp_path, suit="open")
    params = load(tmp_path, overrides={"epochs": "2", "lr": "1e-4", "sample_heads": "true"})
    assert {(r.run.training.epochs, r.run.training.lr) for r in wanted_runs(params)} == {(2, 1e-4)}


def test_a_whole_entry_replaces_a_shipped_one_and_a_part_changes_it(tmp_path):
    shutil.copytree(SHIPPED / "workflow", tmp_path / "workflow")
    own = "datasets: {imdb: {task: pair, format: control}, tacred: {source: {folder: here}}}"
    datasets = load(tmp_path, own).datasets
    assert (datasets["imdb"].task, datasets["imdb"].counts) == ("pair", {})
    assert (datasets["tacred"].task, datasets["tacred"].source[0].folder) == ("relation", "here")
    assert list(load(tmp_path).suites["quick"]) == ["toy"]


def test_null_in_overrides_is_no_setting_unless_the_setting_can_be_null(tmp_path):
    text = SMALL.replace("lr:", "patience: 3, lr:") + "overrides: {lr: null, patience: null}"
    training = wanted_runs(load(tmp_path, text))[0].run.training
    assert (training.lr, training.patience) == (0.002, None)


def test_the_schema_for_editors_is_that_of_the_model():
    path = SHIPPED / "workflow/schemas/params.schema.json"
    if os.environ.get("TREEWISE_RECORD"):
        path.write_text(json.dumps(Params.model_json_schema(), indent=1) + "\n")
    assert json.loads(path.read_text()) == Params.model_json_schema()


def test_the_paper_suite_holds_table_1():
    table = {  # d_h, fixed, optimiser, dropout, learning rate, delta
        "tacred": (200, False, "sgd", 0.5, 1.0, 1.4),
        "zh-literature": (200, False, "sgd", 0.5, 1.0, 1.0),
        "imdb": (100, True, "adadelta", 0.5, 1.0, 1.0),
        "ifeng": (100, False, "adam", 0.5, 0.001, 0.3),  # printed as fixed, but it has no vectors
        "qqp": (100, False, "adam", 0.1, 0.001, 0.4),
        "lcqmc": (100, True, "adam", 0.1, 0.001, 0.5),
    }
    keys = ("hidden_size", "freeze_embeddings", "optimizer", "dropout", "lr", "delta")
    found = {
        request.dataset: tuple(request.run.described().get(key, False) for key in keys)
        for request in wanted_runs(load_params(SHIPPED, {"suite": "paper"}))
        if request.run.loss == "sch"
    }
    assert found == table

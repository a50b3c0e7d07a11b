"""Folders that release 1 made still work, and nothing in them is trained again.

`projects-1/projects.tar.xz` is never regenerated. On `rows.csv`, `treewise train` made its `model`
and `treewise compare` its `study`, both with `FLAGS`; `project` came from `treewise init` and has a
params.yaml of its own. Each holds release 1's Snakefile. `predicted.jsonl` is what `model` said.
"""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
from support.commands import json_lines, treewise
from support.parsers import spacy_settings
from support.project import REPOSITORY, Project

STORED = Path(__file__).with_name("projects-1")
FLAGS = (
    *("--task", "document", "--train", STORED / "rows.csv", "--vectors", "none", "--epochs", 2),
    *("--tracking-uri", "none", "--set", "embedding_size=4", "--set", "hidden_size=4"),
    *("--set", "head_size=4"),
)


@pytest.fixture
def unpacked(tmp_path, require):
    spacy_settings(require)
    with tarfile.open(STORED / "projects.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_a_model_predicts_as_it_did_and_its_folder_resumes(unpacked):
    record = (unpacked / "model/run.json").read_bytes()
    treewise("train", *FLAGS, "--set", "extra_words=0", "--out", unpacked / "model")
    assert (unpacked / "model/run.json").read_bytes() == record
    found = json_lines(treewise("predict", unpacked / "model", STORED / "rows.csv"))
    expected = map(json.loads, (STORED / "predicted.jsonl").read_text().splitlines())
    for now, then in zip(found, expected, strict=True):
        assert now.pop("probabilities") == pytest.approx(then.pop("probabilities"), abs=1e-5)
        assert now == pytest.approx(then, abs=1e-5)


def test_compare_keeps_its_runs_its_splits_and_its_parses(unpacked):
    study = Project(unpacked / "study")
    trained = study.records()
    grid = "--model", "depgcn-ex", "--loss", "ce", "--seeds", 1
    treewise("compare", *FLAGS, *grid, "--out", study.folder)
    assert len(trained) == 3
    assert trained.items() < study.records().items()
    assert trained.keys() < {Path(run).name for run in study.results()["run"]}
    assert len([*study.folder.glob("results/data/examples/*")]) == 1
    assert not (study / "logs/parse").exists()


@pytest.mark.parametrize("snakefile", ["of release 1", "of today"])
def test_a_project_keeps_its_runs_and_takes_new_ones(unpacked, small_transformer, snakefile):
    project = Project(unpacked / "project")
    if snakefile == "of today":
        shutil.copy(REPOSITORY / "Snakefile", project.folder)
        shutil.copytree(REPOSITORY / "workflow", project / "workflow", dirs_exist_ok=True)
    trained, params = project.records(), (project / "params.yaml").read_text()
    params = params.replace("shards: 3", "shards: 5")
    (project / "params.yaml").write_text(params + "overrides: {}\n")
    assert "Rule: train)" not in project.tables()
    assert {Path(run).name for run in project.results()["run"]} == trained.keys()

    more = "      by_run: {depgcn-ex+sch: {seeds: [1, 2]}}\n      variants:"
    (project / "params.yaml").write_text(params.replace("      variants:", more))
    output = project.tables()
    assert output.count("Rule: train)") == 1
    assert "parsed " not in output.replace("parsed trees", "")
    assert trained.items() < project.records().items()

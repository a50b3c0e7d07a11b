"""No change of a setting, a file or the code leaves old numbers in the tables."""

import os
import shutil
from pathlib import Path

import pytest
from support.project import REPOSITORY, Project
from support.tiny_transformers import saved, tiny_bert
from support.training import control_params

from treewise.training.record import RunRecord, read_decisions

pytestmark = pytest.mark.slow


def test_an_edit_to_an_encoder_or_to_the_splitting_code_trains_again(tmp_path):
    package = shutil.copytree(REPOSITORY / "src/treewise", tmp_path / "src/treewise")
    params = control_params("document", ["depgcn-ex"], 48, epochs=1, limit={"test": 20})
    project = Project.create(tmp_path / "project", params)
    project.environment["PYTHONPATH"] = str(package.parent)
    run = project / "results/runs/control-document/depgcn-ex/seed-1"

    def after_editing(file, old, new):
        assert old in (package / file).read_text()
        (package / file).write_text((package / file).read_text().replace(old, new, 1))
        project.tables()
        record = RunRecord.load(run)
        shown = project.results().query("split == 'test' and averaging == 'best'")
        accuracy = shown.set_index("metric")["value"]["accuracy"]
        assert accuracy == pytest.approx(record.scores["best"]["test"]["accuracy"], abs=1e-3)
        return record.curve[0]["train_loss"], set(read_decisions(run, "test", "best")["example"])

    loss, tested = after_editing("nn/depgcn.py", "import", "import")
    new_loss, same = after_editing("nn/depgcn.py", "states = states + layer(", "states = layer(")
    assert new_loss != loss and same == tested
    assert after_editing("corpus/splitting.py", '"cut-down"', '"other"')[1] != tested


def test_results_of_other_settings_are_seen_whatever_their_time_stamps(tmp_path):
    """As after `dvc checkout`, which leaves new time stamps and nothing in `.snakemake/`."""
    project = Project.create(tmp_path / "project", control_params("pair", ["bilstm"], epochs=1))
    project.tables("--config", "overrides={epochs: 2}")
    shutil.rmtree(project / ".snakemake")
    for path in (project / "results").rglob("*"):
        os.utime(path, (1e9, 1e9))
    project.tables()
    assert len((project / "results/tables/curves.csv").read_text().splitlines()) == 1 + 1
    assert "Nothing to be done" in project.tables()


def test_other_weights_behind_a_name_and_branch_are_other_runs(tmp_path):
    params = control_params(
        "pair", ["bilstm"], 24, epochs=1, words="transformer", transformer="us/tiny"
    )
    project = Project.create(tmp_path / "project", params)
    project.environment |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    stored, records = tmp_path / "hub/models--us--tiny", []
    (stored / "refs").mkdir(parents=True)
    for commit, last_byte in {"a" * 40: b"\x3e", "b" * 40: b"\x3f"}.items():
        weights = Path(saved(tiny_bert, stored / "snapshots" / commit), "model.safetensors")
        weights.write_bytes(weights.read_bytes()[:-1] + last_byte)
        (stored / "refs/main").write_text(commit)
        project.run("snakemake", "-c2", "trained")
        records.append(project.records())
    assert records[0] != records[1]
    [first] = project.folder.glob("results/superseded/runs/*/*/*/*")
    (project / "rows.csv").write_text("text_a,text_b\nOne.,Two.\n")
    command = "treewise", "predict", first, "rows.csv", "--parser", "spacy"
    assert "not the transformer that the model learnt on" in project.run(*command, succeeds=False)

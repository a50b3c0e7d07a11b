"""What is trained again when code or a pretrained model changes, and what is not."""

import json
import shutil
from pathlib import Path

import pytest
from support.project import REPOSITORY, Project
from support.tiny_transformers import saved, tiny_bert
from support.training import control_params

RUNS = ["bilstm", "depgcn-ex", "depgcn-ex+sch", "depgcn-in", "gcn", "linear"]
PLANNED = """
import json, sys
from treewise.pipeline.suite import Suite
print(json.dumps({f"{r.model}+{r.loss}": r.folder for r in Suite({}).selection.runs}))
assert not {"torch", "numpy", "sklearn"} & sys.modules.keys()
"""


@pytest.fixture
def checkout(tmp_path):
    """A project with a copy of the source, and a way to edit that."""
    package = shutil.copytree(REPOSITORY / "src/treewise", tmp_path / "src/treewise")
    project = Project.create(tmp_path / "project", control_params("document", RUNS, epochs=1))
    project.environment["PYTHONPATH"] = str(package.parent)

    def edit(file, old, new):
        assert old in (package / file).read_text()
        (package / file).write_text((package / file).read_text().replace(old, new, 1))

    return project, edit


@pytest.mark.parametrize(
    ("file", "old", "new", "renamed"),
    [
        ("nn/depgcn.py", "states = states + layer(", "states = layer(", "depgcn"),
        ("nn/depgcn.py", "self.output_size**0.5", "self.output_size", "depgcn-in"),
        ("nn/convolution.py", ".sigmoid()", ".tanh()", "gcn"),
        ("nn/losses.py", ".relu()", ".abs()", "sch"),
        ("linear/fitting.py", "def fit(", "pass\ndef fit(", "linear"),
        ("training/loop.py", "[run.seed, epoch]", "[epoch, run.seed]", ("gcn", "bilstm")),
        ("nn/depgcn.py", '"""h(0) -> h(l), both [T, d]."""', "# Reworded.", ()),
        ("builtin/encoders.py", '"DepGCN-Ex"', '"Other title"', ()),
    ],
)
def test_an_edit_renames_the_runs_that_use_the_code(checkout, file, old, new, renamed):
    project, edit = checkout
    before = json.loads(project.run("python", "-c", PLANNED))
    edit(file, old, new)
    after = json.loads(project.run("python", "-c", PLANNED))
    parts = [renamed] if isinstance(renamed, str) else renamed
    expected = {name for name in before if any(part in name for part in parts)}
    assert {name for name in before if before[name] != after[name]} == expected


def test_an_edited_encoder_is_trained_again_and_a_new_loss_takes_one_file(checkout):
    project, edit = checkout
    project.set_params(control_params("document", ["bilstm", "depgcn-ex"], epochs=1))
    project.tables()
    before = dict(zip(*map(project.results().get, ("model", "run")), strict=True))
    edit("nn/depgcn.py", "states = states + layer(", "states = layer(")
    halved = 'class Half(CrossEntropy):\n    name = title = "half"\n    share: float = 0.5\n\n\n'
    edit("builtin/losses.py", "class Joint(", f"{halved}class Joint(")
    runs = ["bilstm", "depgcn-ex", "depgcn-ex+half"]
    project.set_params(control_params("document", runs, epochs=1, share=0.25))
    assert project.tables().count("Rule: train)") == 2
    shown = set(project.results()["run"])
    assert before["bilstm"] in shown and before["depgcn-ex"] not in shown
    assert "half" in (project / "results/tables/headline.txt").read_text()


def test_other_weights_behind_a_name_and_branch_are_other_runs(tmp_path):
    params = control_params(
        "pair", ["bilstm"], epochs=1, words="transformer", transformer="us/tiny"
    )
    project = Project.create(tmp_path / "project", params)
    project.environment |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    stored = tmp_path / "hub/models--us--tiny"
    (stored / "refs").mkdir(parents=True)
    for commit, last_byte in {"a" * 40: b"\x3e", "b" * 40: b"\x3f"}.items():
        weights = Path(saved(tiny_bert, stored / "snapshots" / commit), "model.safetensors")
        weights.write_bytes(weights.read_bytes()[:-1] + last_byte)
        (stored / "refs/main").write_text(commit)
        assert project.tables().count("Rule: train)") == 1
        if commit[0] == "a":
            [first] = set(project.results()["run"])
    assert first not in set(project.results()["run"])
    (project / "rows.csv").write_text("text_a,text_b\nOne.,Two.\n")
    refusal = project.run(
        "treewise", "predict", first, "rows.csv", "--parser", "spacy", succeeds=False
    )
    assert "not the transformer that the model learnt on" in refusal


def files_of(project):
    found = (path for path in project.folder.rglob("*") if ".snakemake" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in found if path.is_file()}


def test_a_dry_run_writes_nothing_and_forcing_redoes_a_run_and_what_follows(tmp_path):
    project = Project.create(
        tmp_path / "project", control_params("pair", ["bilstm", "majority"], epochs=1)
    )
    untouched = files_of(project)
    assert "train" in project.run("snakemake", "-n", "results/tables")
    assert files_of(project) == untouched
    project.tables()
    trained, untouched = project.records(), files_of(project)
    for arguments in (["--config", "overrides={lr: 0.5}"], ["--forcerun", "train"]):
        assert "tables" in project.run("snakemake", "-n", "results/tables", *arguments)
    assert files_of(project) == untouched

    [run] = project.folder.glob("results/runs/*/bilstm*/finished")
    output = project.tables("--forcerun", str(run.relative_to(project.folder)))
    assert output.count("Rule: train)") == output.count("Rule: tables)") == 1
    assert [name[:6] for name, _ in project.records().items() - trained.items()] == ["bilstm"]
    trained = project.records()
    assert project.tables("--forcerun", "train").count("Rule: train)") == 2
    assert not trained.items() & project.records().items()
    assert "Nothing to be done" in project.tables()

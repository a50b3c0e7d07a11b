import json
import signal
import subprocess
import sys
import time

import pytest
from mlflow import MlflowClient
from safetensors.numpy import load_file
from support.commands import SMALL, json_lines, rows_for, treewise, write_rows
from support.parsers import spacy_settings


@pytest.fixture
def command(tmp_path, require):
    spacy_settings(require)
    file = write_rows(tmp_path / "rows.csv", rows_for("document"))
    return "train", "--task", "document", "--train", file, *SMALL


def test_killed_it_resumes_to_the_bits_of_an_unbroken_run(command, tmp_path):
    def start(out):
        arguments = [*command, "--epochs", "60", "--out", tmp_path / out]
        return subprocess.Popen(
            [sys.executable, "-m", "treewise", *arguments], stderr=subprocess.PIPE, text=True
        )

    unbroken, broken = start("unbroken"), start("broken")
    while not any(tmp_path.glob("broken/work/runs/*/*/checkpoints/resume.safetensors")):
        assert broken.poll() is None, broken.stderr.read()
        time.sleep(0.002)
    broken.kill()
    assert broken.wait() == -signal.SIGKILL
    assert "resuming after epoch" in start("broken").communicate()[1]
    assert unbroken.wait() == 0
    first, second = (tmp_path / out / "weights.safetensors" for out in ("unbroken", "broken"))
    assert first.read_bytes() == second.read_bytes()


def test_it_logs_to_mlflow_and_a_ce_model_has_no_margin(command, tmp_path):
    uri, out = f"sqlite:///{tmp_path / 'mlflow.db'}", tmp_path / "model"
    treewise(*command, "--loss", "ce", "--epochs", 2, "--tracking-uri", uri, "--out", out)
    client = MlflowClient(uri)
    (run,) = client.search_runs([client.get_experiment_by_name("rows").experiment_id])
    scores = json.loads((out / "run.json").read_text())["scores"]
    assert run.data.metrics["dev.weights.accuracy"] == scores["weights"]["dev"]["accuracy"]
    (prediction,) = json_lines(treewise("predict", out, "-", stdin="Mei sold it."))
    assert prediction["structure_margin"] is None


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--model", "bilstm", "--loss", "sch"), "has only the flat one"),
        (("--model", "depgcn"), "Did you mean"),
        (("--set", "epoks=2"), "Did you mean 'epochs'?"),
        (("--set", "dropout=2"), "dropout cannot be 2"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(command, tmp_path, flags, complaint):
    assert complaint in treewise(*command, *flags, "--out", tmp_path / "m", succeeds=False).output
    assert not (tmp_path / "m").exists()


def test_a_folder_of_other_files_is_left_alone(command, tmp_path):
    assert "new or empty" in treewise(*command, "--out", tmp_path, succeeds=False).output
    assert [path.name for path in tmp_path.iterdir()] == ["rows.csv"]


def test_chinese_vectors_are_brought_to_a_size_that_the_bilstm_can_read(tmp_path, require):
    spacy_settings(require, "zh")
    rows = [{"text": f"他{verb}了{n}本书。", "label": verb} for verb in "买卖" for n in range(10)]
    command = "train", "--task", "document", "--train", write_rows(tmp_path / "rows.csv", rows)
    flags = "--tracking-uri", "none", "--epochs", 1, "--set", "extra_words=100"
    treewise(*command, *flags, "--out", tmp_path / "model")
    table = load_file(tmp_path / "model/weights.safetensors")["words.embeddings.word.weight"]
    assert (table**2).mean() ** 0.5 == pytest.approx(0.35, rel=1e-3)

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
from support.tiny_transformers import saved, tiny_bert


@pytest.fixture
def command(tmp_path, require):
    spacy_settings(require)
    file = write_rows(tmp_path / "rows.csv", rows_for("document"))
    return "train", "--task", "document", "--train", file, *SMALL


@pytest.mark.slow
@pytest.mark.parametrize("finetune", [False, True])
def test_killed_it_resumes_to_the_bits_of_an_unbroken_run(command, tmp_path, finetune):
    tuned = SMALL
    if finetune:
        bert = saved(tiny_bert, tmp_path / "bert")
        tuned = "--transformer", bert, "--finetune", "--tracking-uri", "none"

    def start(out):
        arguments = [
            *command[:5],
            *tuned,
            "--parser=spacy:en_core_web_sm",
            "--epochs",
            "30",
            "--out",
            tmp_path / out,
        ]
        return subprocess.Popen(
            [sys.executable, "-m", "treewise", *arguments], stderr=subprocess.PIPE, text=True
        )

    unbroken, broken = start("unbroken"), start("broken")
    while not any(tmp_path.glob("broken/work/results/runs/*/*/*/checkpoints/resume.safetensors")):
        assert broken.poll() is None, broken.stderr.read()
        time.sleep(0.002)
    broken.kill()
    assert broken.wait() == -signal.SIGKILL
    assert "resuming after epoch" in start("broken").communicate()[1]
    assert unbroken.wait() == 0
    first, second = (tmp_path / out / "weights.safetensors" for out in ("unbroken", "broken"))
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.slow
def test_it_logs_to_mlflow_and_a_ce_model_has_no_margin(command, tmp_path):
    uri, out = f"sqlite:///{tmp_path / 'mlflow.db'}", tmp_path / "model"
    treewise(*command[:5], "--vectors", "none", "--epochs", 2, "--tracking-uri", uri, "--out", out)
    client = MlflowClient(uri)
    (run,) = client.search_runs([client.get_experiment_by_name("rows").experiment_id])
    scores = json.loads((out / "run.json").read_text())["scores"]
    assert run.data.metrics["dev.weights.accuracy"] == scores["weights"]["dev"]["accuracy"]
    (prediction,) = json_lines(treewise("predict", out, "-", stdin="Mei sold it."))
    assert prediction["structure_margin"] is None


@pytest.mark.slow
def test_a_fine_tuned_model_predicts_explains_and_is_logged(tmp_path, require, small_transformer):
    spacy_settings(require)
    uri, out = f"sqlite:///{tmp_path / 'mlflow.db'}", tmp_path / "model"
    file = write_rows(tmp_path / "rows.csv", rows_for("relation"))
    flags = "--finetune", "--epochs", 6, "--tracking-uri", uri, "--out", out
    said = treewise("train", "--task", "relation", "--train", file, *flags).output
    assert f"{small_transformer}, fine-tuned" in said
    answers = json_lines(treewise("predict", out, file))
    assert [answer["label"] for answer in answers] == [row["label"] for row in rows_for("relation")]
    treewise("explain", out, file, "--out", tmp_path / "page.html")
    assert "bicycle" in (tmp_path / "page.html").read_text()
    client = MlflowClient(uri)
    (run,) = client.search_runs([client.get_experiment_by_name("rows").experiment_id])
    assert run.data.params["finetune"] == "True"
    assert len(client.get_metric_history(run.info.run_id, "train_loss")) == 6


def test_it_never_replaces_another_model(command, tmp_path):
    command = *command, "--out", tmp_path / "model"
    treewise(*command, "--epochs", 1)
    weights = (tmp_path / "model/weights.safetensors").read_bytes()
    assert "holds a model of other" in treewise(*command, "--epochs", 2, succeeds=False).output
    treewise(*command, "--epochs", 1)
    assert (tmp_path / "model/weights.safetensors").read_bytes() == weights


@pytest.mark.parametrize(
    ("task", "recipe"),
    [
        ("relation", {"prune": 1, "hidden_layer": True, "arc_labels": True, "overlap": False}),
        ("pair", {"overlap": True, "arc_labels": True}),
    ],
)
def test_a_task_gets_its_best_known_recipe(trained, task, recipe):
    settings = json.loads((trained(task)[0] / "run.json").read_text())["settings"]
    assert recipe.items() <= settings.items()


def test_trees_without_arc_labels_serve(tmp_path):
    rows = "1\tw{0}\t_\tX\t_\t_\t2\t_\t_\t_\n2\t{1}\t_\tX\t_\t_\t0\t_\t_\t_\n"
    blocks = [f"# label = {n % 2}\n{rows.format(n, n % 2)}" for n in range(20)]
    (file := tmp_path / "rows.conllu").write_text("\n".join(blocks))
    flags = "--train", file, "--lang", "en", "--epochs", 1, "--out", tmp_path / "model", *SMALL
    treewise("train", "--task", "document", *flags)
    assert len(json_lines(treewise("predict", tmp_path / "model", file))) == 20


def test_a_test_file_in_another_language_is_refused(command, tmp_path):
    texts = {
        "sold": "Mein Bruder hat das alte Fahrrad verkauft.",
        "loved": "Sie liebte den Garten.",
    }
    test = write_rows(tmp_path / "t.csv", [{"text": t, "label": key} for key, t in texts.items()])
    said = treewise(*command, "--test", test, "--out", tmp_path / "m", succeeds=False).output
    assert "test: the texts should be in the language 'en'" in said


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--model", "bilstm", "--loss", "sch"), "has only the flat one"),
        (("--model", "depgcn"), "Did you mean"),
        (("--set", "epoks=2"), "Did you mean 'epochs'?"),
        (("--set", "edge_dropout=2"), "edge_dropout cannot be 2"),
        (("--set", "node_size=8"), "node_size would change nothing"),
        (("--test", "a", "--test=b"), "--test is given more than once"),
        (("--parser", "spacy", "--parser", "stanza"), "--parser is given more than once"),
        (("--header", "--no-header"), "--header is given more than once"),
        (("--set", "lr=0.1"), "--set lr is given twice"),
        (("--epochs", 2, "--set", "epochs=3"), "epochs is given twice"),
        (("--sheet", 1, "--option", "sheet=2"), "sheet is given twice"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(command, tmp_path, flags, complaint):
    assert complaint in treewise(*command, *flags, "--out", tmp_path / "m", succeeds=False).output
    assert not (tmp_path / "m").exists()


def test_a_folder_of_other_files_is_left_alone(command, tmp_path):
    assert "new or empty" in treewise(*command, "--out", tmp_path, succeeds=False).output
    assert [path.name for path in tmp_path.iterdir()] == ["rows.csv"]


@pytest.mark.slow
def test_chinese_vectors_are_brought_to_a_size_that_the_bilstm_can_read(tmp_path, require):
    spacy_settings(require, "zh")
    rows = [{"text": f"他{verb}了{n}本书。", "label": verb} for verb in "买卖" for n in range(10)]
    command = "train", "--task", "document", "--train", write_rows(tmp_path / "rows.csv", rows)
    flags = "--tracking-uri", "none", "--epochs", 1, "--set", "extra_words=100"
    treewise(*command, *flags, "--out", tmp_path / "model")
    table = load_file(tmp_path / "model/weights.safetensors")["words.embeddings.word.weight"]
    assert (table**2).mean() ** 0.5 == pytest.approx(0.35, rel=1e-3)

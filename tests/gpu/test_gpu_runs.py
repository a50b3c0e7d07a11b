"""Whole runs on a GPU, through the real jobs, and their models on either device."""

import numpy as np
import pytest
import torch
from support.components import MODELS
from support.tiny_transformers import saved, tiny_bert
from support.training import control_params, folders, outcome, run_in, train_control

import treewise
from treewise.common.tasks import TASKS
from treewise.corpus.control import flat_ceiling
from treewise.corpus.records import text_from_words
from treewise.features.store import Features
from treewise.features.transformer import FrozenTransformer
from treewise.training import checkpoints
from treewise.training.record import RunRecord, read_decisions


@pytest.mark.parametrize("task", TASKS)
def test_every_model_trains_on_every_task(tmp_path, task):
    runs = [f"{name}+sch" if model.structure != "none" else name for name, model in MODELS.items()]
    selection = train_control(tmp_path, task, runs, size=48, epochs=5, lr=0.005, keep_best=1)
    for folder in folders(selection):
        record = RunRecord.load(folder)
        assert record.hardware.startswith(torch.cuda.get_device_name())
        assert record.curve[-1]["train_loss"] < record.curve[0]["train_loss"], folder


@pytest.mark.parametrize("words", ["bilstm", "finetuned"])
def test_the_stronger_models_train(tmp_path, words):
    settings = {"words": words, "transformer": saved(tiny_bert, tmp_path / "bert"), "epochs": 5}
    settings |= {"prune": 1, "arc_labels": True, "class_weights": 0.5, "threshold": True}
    (folder,) = folders(train_control(tmp_path, "relation", ["depgcn-ex"], lr=0.005, **settings))
    record = RunRecord.load(folder)
    assert record.hardware.startswith(torch.cuda.get_device_name())
    assert record.curve[-1]["train_loss"] < record.curve[0]["train_loss"]


def test_the_tree_is_learnt_and_the_run_can_be_analysed(tmp_path):
    runs = ["depgcn-ex+sch"]
    (folder,) = folders(train_control(tmp_path, "relation", runs, analyse=True, size=480, epochs=8))
    rows = read_decisions(folder, "test", "weights").query("part == 'attachment'")
    assert 100 * (rows["gold"] == rows["predicted"]).mean() > 90 > flat_ceiling("relation")


@pytest.mark.parametrize("task", ["relation", "srl"])
def test_every_arm_of_a_treatment_trains_and_its_trees_can_be_swapped(tmp_path, task):
    runs = [name for name, model in MODELS.items() if model.reads_trees()]
    params = control_params(task, runs, 48, epochs=4, lr=0.005, controls=["none", "local"])
    params["suites"]["quick"][f"control-{task}"]["treatment"] = "htnn"
    selection = run_in(tmp_path, params, analyse=True)
    assert sum(run.swapped is not None for run in selection.runs) == 1
    for record in map(RunRecord.load, folders(selection)):
        assert record.hardware.startswith(torch.cuda.get_device_name())
        assert record.curve[-1]["train_loss"] < record.curve[0]["train_loss"], record.settings


@pytest.mark.parametrize("optimizer", ["adam", "sgd", "adadelta"])
@pytest.mark.parametrize("run", ["depgcn-ex+sch", "depgcn-in+sch", "htnn+sch"])
def test_a_broken_run_resumes_where_it_was(tmp_path, monkeypatch, run, optimizer):
    def train(name):
        return train_control(tmp_path / name, "relation", [run], size=48, optimizer=optimizer)

    def losses(name):
        *_, curve = outcome(train(name))
        return [row["train_loss"] for row in curve]

    unbroken, write = losses("unbroken"), checkpoints.write_tensors

    def write_then_stop(path, tensors):
        write(path, tensors)
        if path.name.startswith("resume"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(checkpoints, "write_tensors", write_then_stop)
        train("broken")
    # A GPU adds in no fixed order, so the bits differ.
    assert losses("broken") == pytest.approx(unbroken, rel=0.02)


@pytest.mark.parametrize("words", ["bilstm", "transformer", "finetuned"])
def test_a_model_from_a_gpu_predicts_alike_on_a_cpu(tmp_path, words):
    settings = {"words": words, "transformer": saved(tiny_bert, tmp_path / "bert")}
    (folder,) = folders(train_control(tmp_path, "document", ["depgcn-in+sch"], **settings))
    (features,) = tmp_path.glob("results/data/*/features/*")
    test = Features.load(features).examples("test")
    on_cpu, on_gpu = ([*treewise.load(folder, device=d).stream(test)] for d in ("cpu", "cuda"))
    assert len(on_gpu) == len(test)
    for expected, found in zip(on_cpu, on_gpu, strict=True):
        assert found["probabilities"] == pytest.approx(expected["probabilities"], abs=0.02)


@pytest.mark.parametrize(("bfloat16", "tolerance"), [(False, 0.005), (True, 0.1)])
def test_a_transformer_gives_the_cpus_states(tmp_path, bfloat16, tolerance):
    name, text = saved(tiny_bert, tmp_path), text_from_words(["the", "several", "windows"] * 20)
    (expected,), (found,) = (
        encoder.encode([(text.raw, text.tokens)])
        for encoder in (
            FrozenTransformer(name),
            FrozenTransformer(name, device="cuda", bfloat16=bfloat16),
        )
    )
    np.testing.assert_allclose(found, expected, atol=tolerance)

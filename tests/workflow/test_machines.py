"""The workflow on an awkward machine: an odd path, two cards that torch cannot use, a failure."""

import asyncio
import sys
from pathlib import Path
from types import SimpleNamespace

import snakemake_executor_plugin_slurm as plugin
from support.programs import path_with, path_with_two_cards
from support.project import Project
from support.training import control_params

from treewise.config.params import Params
from treewise.pipeline.patches import patch_scheduler
from treewise.pipeline.plan import Plan

# Every job imports a project's components.
WITNESS = """
import os, sys
from treewise.builtin.floors import Majority
if card := os.environ.get("CUDA_VISIBLE_DEVICES"):
    print(f"sees {card}", file=sys.stderr)
elif "snakemake.cli" in sys.modules:
    import atexit
    atexit.register(lambda: print(f"planned with torch: {'torch' in sys.modules}"))
"""


def test_runs_share_the_cards_and_one_failure_costs_no_other(tmp_path, monkeypatch):
    params = control_params("pair", ["bilstm"], epochs=1, seeds=[1, 2, 3, 4])
    folder = tmp_path / """Jo's "odd" $HOME"""
    project = Project.create(folder, params | {"components": ["witness.py:Majority"]})
    (project / "witness.py").write_text(WITNESS)
    (project / ".venv").symlink_to(sys.prefix)
    project.environment["PATH"] = path_with_two_cards(tmp_path)
    project.environment.pop("CUDA_VISIBLE_DEVICES")
    monkeypatch.chdir(folder)
    failing, *others = (Path(run.folder) for run in Plan(Params(**params)).resolve().runs)
    failing.mkdir(parents=True)
    (failing / "checkpoints").write_text("in the way")

    snakemake = (project / ".venv/bin/python", "-m", "snakemake", "trained", "--cores", "2")
    output = project.run(*snakemake, "--prioritize", failing / "finished", succeeds=False)

    assert all((run / "finished").exists() for run in others), output
    assert output.count("error: control-pair bilstm seed 1: ") == 1, output
    assert 'File "' not in output
    assert output.count("sees GPU-") == 4
    assert "sees GPU-a" in output and "sees GPU-b" in output
    assert output.count("device auto is the CPU") == 1
    assert "planned with torch: False" in output


def test_a_preempted_job_is_queued_again_or_else_retried(tmp_path, monkeypatch, capsys):
    listed = "echo '1|RUNNING'; echo '2|PREEMPTED'; echo '3|PREEMPTED'"
    path_with(tmp_path, "squeue", listed)
    knows_only_2 = f'echo "$@" >>{tmp_path}/asked; [ "$2" = 2 ]'
    monkeypatch.setenv("PATH", path_with(tmp_path, "scontrol", knows_only_2))
    monkeypatch.setattr(plugin, "query_job_status", plugin.query_job_status)
    monkeypatch.setattr(plugin.Executor, "print_job_error", plugin.Executor.print_job_error)
    scheduler = SimpleNamespace(job_rate_limiter=None)
    patch_scheduler(
        SimpleNamespace(scheduler=scheduler, executor_plugin=SimpleNamespace(name="slurm"))
    )

    states, _ = asyncio.run(plugin.query_job_status("squeue", None))
    assert states == {"1": "RUNNING", "2": "PENDING", "3": "CANCELLED"}
    assert (tmp_path / "asked").read_text() == "requeue 2\nrequeue 3\n"
    failed = SimpleNamespace(job=SimpleNamespace(log=["train.log"]))
    plugin.Executor.print_job_error(None, failed, "It failed.", aux_logs=["3.log"])
    assert capsys.readouterr().err == "It failed. See train.log and 3.log\n"

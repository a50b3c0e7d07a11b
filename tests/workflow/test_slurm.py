import re
import shutil
import subprocess

import pytest
from mlflow import MlflowClient
from support.project import Project
from support.training import control_params, train_control

from treewise.training.record import RunRecord

pytestmark = pytest.mark.slow
CLUSTER = "big cluster"


def test_a_cluster_gives_the_scores_of_a_local_run(tmp_path, require):
    running = (
        shutil.which("sinfo") and subprocess.run(["sinfo"], capture_output=True).returncode == 0
    )
    require(running, "needs a SLURM cluster; .ci/slurm starts one")
    runs = ["bilstm", "depgcn-ex+sch"]
    params = control_params("document", runs) | {"tracking": {"uri": "sqlite:///mlflow.db"}}
    project = Project.create(tmp_path / CLUSTER, params)
    profile = project / "workflow/profiles/slurm/config.yaml"
    profile.write_text(re.sub(r" *gpu: 1.*\n", "", profile.read_text()))  # this node has none
    command = (
        *("snakemake", "--profile", "workflow/profiles/slurm"),
        *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"),
    )

    output = project.run(*command, "trained")
    # Reading, features, two runs and the analysis of one.
    assert output.count("has been submitted with SLURM jobid") == 5
    assert not (project / "mlflow.db").exists()  # no node wrote to SQLite

    project.run(*command, "results/tables")
    client = MlflowClient(f"sqlite:///{project / 'mlflow.db'}")
    assert (
        len(client.search_runs([client.get_experiment_by_name("control-document").experiment_id]))
        == 2
    )
    train_control(tmp_path / "local", "document", runs)
    local, cluster = (
        {
            f.parent.name: RunRecord.load(f).scores
            for f in tmp_path.glob(f"{name}/results/runs/*/*/*")
        }
        for name in ("local", CLUSTER)
    )
    assert len(local) == 2
    assert cluster == local

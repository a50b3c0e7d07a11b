"""The workflow, killed and otherwise disturbed."""

import hashlib
import os
import random
import signal
import socket
import time
from contextlib import suppress
from itertools import cycle

import pytest
from support.project import Project
from support.training import control_params

pytestmark = pytest.mark.slow
# More points can be tried by hand: TREEWISE_KILLS=20 pytest tests/workflow/test_faults.py
KILLS = int(os.environ.get("TREEWISE_KILLS", 4))


@pytest.fixture
def unused_port():
    """The address of a loopback port that is ours, and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def files_written(root):
    found = set()
    for folder, _, names in os.walk(root):
        for name in names:
            with suppress(FileNotFoundError):
                found.add((folder, name, os.stat(f"{folder}/{name}").st_mtime_ns))  # noqa: PTH116
    return found


def kill_after(project, writes, folder, how):
    """Stop the workflow once it has written so many files under the folder."""
    before, seen = files_written(project / folder), set()
    process = project.start("snakemake", "-c2", "results/tables")
    while process.poll() is None and len(seen) < writes:
        seen |= files_written(project / folder) - before
        time.sleep(0.005)
    assert process.poll() is None, process.communicate()[0]
    os.killpg(process.pid, how)
    process.communicate(timeout=120)
    if how == signal.SIGKILL:
        project.run("snakemake", "--unlock")


def checksums(project):
    """Of the tables and the weights. Provenance holds times, and is left out."""
    files = [*project.folder.glob("results/tables/*"), *project.folder.rglob("weights.safetensors")]
    return {
        str(path.relative_to(project.folder)): hashlib.sha256(
            path.read_bytes().partition(b". Provenance\n")[0]
        ).hexdigest()
        for path in files
        if path.stem not in ("provenance", "recipe") and path.is_file()
    }


def test_killed_at_random_points_it_ends_with_the_tables_of_an_unbroken_run(tmp_path):
    params = control_params("document", ["bilstm", "depgcn-ex+sch"], epochs=8 * KILLS, lr=0.002)
    unbroken, broken = (Project.create(tmp_path / name, params) for name in ("unbroken", "broken"))
    unbroken.tables()

    # Each signal comes once while the data is prepared, and from then on in training.
    rng = random.Random(0)
    for kill, how in zip(range(KILLS), cycle([signal.SIGKILL, signal.SIGINT])):
        if kill < 2:
            kill_after(broken, rng.randint(1, 4), "results", how)
        else:
            kill_after(broken, rng.randint(4, 12), "results/runs", how)
    output = broken.tables()

    assert checksums(broken) == checksums(unbroken), output


def test_a_second_copy_is_refused_and_an_unreachable_mlflow_costs_no_run(tmp_path, unused_port):
    params = control_params("pair", ["bilstm"], epochs=1)
    project = Project.create(tmp_path / "project", params | {"tracking": {"uri": unused_port}})
    first = project.start("snakemake", "-c1", "results/tables")
    while not (project / "results/data").exists():
        assert first.poll() is None
        time.sleep(0.01)
    os.killpg(first.pid, signal.SIGSTOP)
    try:
        assert "Directory cannot be locked" in project.tables(succeeds=False)
    finally:
        os.killpg(first.pid, signal.SIGCONT)
    output, _ = first.communicate(timeout=600)
    assert first.returncode == 0, output
    assert "MLflow could not be written to" in output
    assert set(project.results()["model"]) == {"bilstm"}


def test_a_write_that_fails_is_told_plainly_and_the_next_call_carries_on(tmp_path):
    project = Project.create(tmp_path / "project", control_params("pair", ["bilstm"], epochs=1))
    project.run("snakemake", "-c1", "prepared")
    # As on a full disk, writing stops part of the way: here after 24 kB of a checkpoint.
    output = project.run("bash", "-c", "ulimit -f 24; snakemake -c1 trained", succeeds=False)
    assert "Free some space and run the same command; it carries on" in output
    project.tables()
    assert len(project.records()) == 1
    assert not list(project.folder.rglob("*.partial"))

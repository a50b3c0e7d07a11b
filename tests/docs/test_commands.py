"""The commands of the README and the guides, as they stand, in a project with tiny suites."""

import os
import shutil
import signal
import socket
import time
from contextlib import suppress

import pytest
import requests
from support.commands import rows_for, write_rows
from support.manual import commands
from support.parsers import spacy_settings
from support.project import REPOSITORY, Project
from support.training import control_params

pytestmark = pytest.mark.slow

# Stands for ./run, whose environment is this one. It keeps studies small, and installs aside.
RUN = """#!/bin/sh
small="--vectors none --epochs 1 --tracking-uri none"
case "$1 $2" in
    "treewise ask") case "$*" in *--model*) exec "$@" $small --seeds 1 --folds 1 ;; esac ;;
    "treewise train") exec "$@" $small ;;
    "uv pip") exec "$@" --target packages ;;
esac
exec "$@"
"""


@pytest.fixture
def project(tmp_path, require):
    spacy_settings(require)
    params = control_params("document", ["depgcn-ex"], 32, epochs=1)
    [experiment], [dataset] = params["suites"]["quick"].values(), params["datasets"].values()
    suites = {name: {"sst5": experiment} for name in ("quick", "open", "paper")}
    project = Project.create(
        tmp_path / "project", {"suites": suites, "datasets": {"sst5": dataset}}
    )
    (project / "run").write_text(RUN)
    (project / "run").chmod(0o755)
    write_rows(project / "my.csv", rows_for("document"))
    return project


def experiments_served(project, command):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
    server = project.start("bash", "-c", f"MLFLOW_PORT={port} MLFLOW_WORKERS=1 {command}")
    address = f"http://127.0.0.1:{port}/api/2.0/mlflow/experiments/search?max_results=9"
    try:
        while server.poll() is None:
            with suppress(requests.ConnectionError):
                return {one["name"] for one in requests.get(address).json()["experiments"]}
            time.sleep(0.2)
        pytest.fail(server.communicate()[0])
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)


def test_the_readme_and_the_guide_to_the_papers(project):
    shutil.copytree(
        REPOSITORY / ".dvc", project / ".dvc", ignore=shutil.ignore_patterns("tmp", "cache")
    )
    (project / "src").symlink_to(REPOSITORY / "src")  # which DVC's stages depend on
    project.run("git", "init", "-q")
    # tests/cli/test_installed.py runs the README's others.
    of_a_checkout = [command for command in commands("README.md") if command.startswith("./run")]
    for command in of_a_checkout + commands("docs/reproducing.md"):
        if command == "./run pytest":
            assert f"\n{command} " in (REPOSITORY / ".ci/run").read_text()
        elif command.endswith("mlflow ui"):
            assert {"sst5", "figures"} <= experiments_served(project, command)
        else:
            project.run("bash", "-ec", command)
    made = ("results/index.html", "study/results/index.html", "dvc.lock", "results/reference/runs")
    assert [path for path in made if not (project / path).exists()] == []


def test_the_guide_to_your_own_encoder(project):
    shutil.copytree(REPOSITORY / "examples", project / "examples")
    (packages := project / "packages").mkdir()
    (packages / "sitecustomize.py").write_text(f"import site; site.addsitedir({str(packages)!r})")
    project.environment["PYTHONPATH"] = str(packages)
    _, asked, trained = (project.run("bash", "-ec", c) for c in commands("docs/extending.md"))
    assert "Parent scores" in " ".join(asked.split())
    assert "Trained parent+focal" in trained

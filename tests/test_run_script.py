import os
import shutil
import subprocess
from pathlib import Path

RUN = Path(__file__).parents[1] / "run"


def test_without_a_python_that_the_lock_serves_uv_fetches_one(tmp_path):
    for tool in ("dirname", "cksum", "cat"):
        (tmp_path / tool).symlink_to(shutil.which(tool))

    def stand_in(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    def said():
        environment = {"PATH": str(tmp_path), "TREEWISE_VENV": str(tmp_path / "venv")}
        return os.fsdecode(subprocess.run([RUN, "a"], env=environment, capture_output=True).stderr)

    stand_in("python3", "exit 1")
    assert "needs Python 3.11, 3.12 or 3.13" in said()
    stand_in("uv", f'[ "$2" = install ] || echo {tmp_path}/fetched')
    stand_in("fetched", 'echo "the fetched Python got $1 $2"; exit 1')
    assert "the fetched Python got -m venv" in said()

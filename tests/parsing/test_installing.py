import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.parsing import installing


def test_parallel_jobs_install_once(tmp_path):
    together, fills = threading.Barrier(4), []

    def fill(folder):
        fills.append(folder)
        (folder / "model").write_bytes(bytes(1 << 22))

    def job(_):
        together.wait()
        return (installing.install_once(tmp_path / "model", fill) / "model").stat().st_size

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, range(4))) == [1 << 22] * 4
    assert len(fills) == 1


def test_what_a_killed_job_left_is_removed(tmp_path):
    abandoned = tmp_path / ".model.0123abcd.partial"
    abandoned.mkdir()
    installing.install_once(tmp_path / "model", lambda folder: None)
    assert not abandoned.exists()


def test_an_unusable_cache_is_told_with_the_remedy(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(TreewiseError, match="TREEWISE_CACHE"):
        installing.install_once(tmp_path / "file" / "model", lambda folder: None)


def test_an_installer_is_retried_and_then_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(installing, "_PAUSE_SECONDS", 0)
    second_time_lucky = (
        "import os, sys; os.path.isdir(sys.argv[1]) or sys.exit(os.mkdir(sys.argv[1]) or 1)"
    )
    installing.run_installer([sys.executable, "-c", second_time_lucky, str(tmp_path / "tried")])
    with pytest.raises(UnavailableError, match="status 3"):
        installing.run_installer([sys.executable, "-c", "raise SystemExit(3)"])
    monkeypatch.setattr(installing, "_TIMEOUT_SECONDS", 0.05)
    with pytest.raises(UnavailableError, match="did not finish"):
        installing.run_installer([sys.executable, "-c", "import time; time.sleep(600)"])

"""MLflow's store, after a user has deleted from it or moved it."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from mlflow import MlflowClient

from treewise.steps.tracker import Tracker


def tracker_in(folder, monkeypatch):
    """MLflow keeps one store for each URI, so each folder's is given in full."""
    monkeypatch.chdir(folder)
    return Tracker(f"sqlite:///{folder}/mlflow.db")


def logged(tracker, identity, files=()):
    run = tracker.start("figures", identity, identity, {}, {})
    tracker.attach(run, files)
    tracker.finish(run, {"f1": 1.0}, "FINISHED")
    assert not tracker.failed
    return run


@pytest.fixture(scope="module")
def first_place(tmp_path_factory):
    folder = tmp_path_factory.mktemp("""Jo's "first" place""")
    (folder / "gains.csv").write_text("1")
    with pytest.MonkeyPatch.context() as monkeypatch:
        return folder, logged(tracker_in(folder, monkeypatch), "a", [folder / "gains.csv"])


@pytest.fixture
def copy(first_place, tmp_path):
    return shutil.copytree(first_place[0], tmp_path / """Jo's "new" $place""")


def test_a_deleted_experiment_begins_anew(copy, monkeypatch):
    client = MlflowClient(f"sqlite:///{copy}/mlflow.db")
    for _ in range(2):
        client.delete_experiment(client.get_experiment_by_name("figures").experiment_id)
        tracker = tracker_in(copy, monkeypatch)
        assert not tracker.is_complete("figures", "a", "")
        run = logged(tracker, "a")
        active = {one.name: one.experiment_id for one in client.search_experiments()}
        assert active.keys() == {"Default", "figures"}
        assert [one.info.run_id for one in client.search_runs([active["figures"]])] == [run]


def test_a_moved_project_attaches_files_in_its_new_place(first_place, copy, monkeypatch):
    untouched = sorted(first_place[0].rglob("*"))
    logged(tracker_in(copy, monkeypatch), "b", [copy / "gains.csv"])
    assert len(list(copy.glob("mlruns/**/gains.csv"))) == 2
    assert sorted(first_place[0].rglob("*")) == untouched


def test_a_run_that_was_trained_again_replaces_the_logged_one(copy, monkeypatch):
    tracker = tracker_in(copy, monkeypatch)
    tracker.finish(old := tracker.start("rows", "c", "c", {}, {}), {"f1": 1.0}, "FINISHED", "old")
    assert tracker.is_complete("rows", "c", "old")
    assert not tracker.is_complete("rows", "c", "new")
    assert tracker.start("rows", "c", "c", {}, {}) != old


def test_mlflow_is_heard_when_it_migrates_an_older_store(copy):
    with closing(sqlite3.connect(copy / "mlflow.db")) as store:
        store.execute("DROP TABLE webhook_events")  # as in a store from before that table
    code = "from treewise.steps.tracker import Tracker\n"
    code += "Tracker('sqlite:///mlflow.db').is_complete('a', 'b', 'c')"
    done = subprocess.run([sys.executable, "-c", code], cwd=copy, capture_output=True, text=True)
    assert "Updating database tables" in done.stderr


def test_a_store_whose_making_fails_is_not_left_behind(tmp_path, monkeypatch):
    def no_room(engine):
        raise OSError("database or disk is full")

    with monkeypatch.context() as broken:
        broken.setattr("mlflow.store.db.utils._upgrade_db", no_room)
        assert tracker_in(tmp_path, monkeypatch).start("figures", "a", "a", {}, {}) is None
    assert not (tmp_path / "mlflow.db").exists()

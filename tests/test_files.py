"""Writes that fail part of the way, as on a full disk."""

import errno
import logging
import os
import resource
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from treewise.common.files import atomic_file, atomic_folder, write_json, write_text
from treewise.common.messages import log, plain_errors, show_progress
from treewise.features.encoded import write_arrays

NUMBERS = np.random.default_rng(0).random(50_000)


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def parquet(path):
    with atomic_file(path) as partial:
        pd.DataFrame({"a": NUMBERS}).to_parquet(partial)


def model_folder(path):
    with atomic_folder(path.parent) as folder:
        write_arrays(folder / path.name, {"a": NUMBERS})


WRITERS = {
    "arrays": lambda path: write_arrays(path, {"a": NUMBERS}),
    "json": lambda path: write_json(path, {"a": NUMBERS.tolist()}, 1),
    "parquet": parquet,
    "folder": model_folder,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_no_room_is_told_plainly_and_the_old_file_stays(tmp_path, kind):
    write_text(path := tmp_path / "kept" / "file", "old")
    with pytest.raises(SystemExit) as ended, plain_errors(), room_for(100_000):
        WRITERS[kind](path)
    assert f"'{path.parent if kind == 'folder' else path}'. Free some space" in ended.value.code
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]
    assert path.read_text() == "old"


def test_a_folder_that_cannot_take_its_place_leaves_the_old_one(tmp_path, monkeypatch):
    write_text(tmp_path / "model" / "file", "old")

    def rename(self, target):
        if (self / "new").exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        os.rename(self, target)  # noqa: PTH104

    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(OSError, match="No space"), atomic_folder(tmp_path / "model") as folder:
        (folder / "new").touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "file"]


def test_arrays_can_be_read_by_whoever_can_read_other_files(tmp_path):
    write_arrays(tmp_path / "arrays", {"a": NUMBERS})
    (tmp_path / "other").touch()
    assert (tmp_path / "arrays").stat().st_mode == (tmp_path / "other").stat().st_mode


def test_a_log_file_without_room_gives_no_traceback(tmp_path, capsys, monkeypatch):
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(log, name, getattr(log, name))
    monkeypatch.setattr(logging, "raiseExceptions", True)
    show_progress(file=tmp_path / "log")
    with room_for(0):
        log.info("epoch 1")
    log.handlers[1].close()
    assert capsys.readouterr().err == "epoch 1\n"

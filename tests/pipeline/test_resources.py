"""The memory and the cards that jobs get, on machines that files and variables describe."""

import os
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from support.programs import path_with_two_cards

from treewise.common.files import write_text
from treewise.common.gpus import visible_cards
from treewise.pipeline.cards import Cards
from treewise.pipeline.jobs import Job
from treewise.pipeline.memory import job_memory_mb, machine_memory_mb

MB, UNLIMITED = 2**20, 2**63 - 4096
V1 = "5:cpu,cpuacct:/other\n4:memory:/a/b\n0::/"


@pytest.mark.parametrize(
    ("groups", "limits", "slurm", "expected"),
    [
        ("0::/", {"memory.max": 300 * MB}, {}, 300),
        ("0::/a/b", {"a/memory.max": 200 * MB, "a/b/memory.max": "max"}, {}, 200),
        (V1, {"memory/a/b/memory.limit_in_bytes": 100 * MB}, {}, 100),
        (V1, {"memory/memory.limit_in_bytes": 400 * MB}, {}, 400),  # as Docker mounts it
        (V1, {"memory/a/b/memory.limit_in_bytes": UNLIMITED}, {"MEM_PER_NODE": 0}, None),
        ("0::/", {"memory.max": 300 * MB}, {"MEM_PER_NODE": 250}, 250),
        (None, {}, {"MEM_PER_CPU": 50, "CPUS_ON_NODE": 3}, 150),
    ],
)
def test_the_tightest_limit_on_memory_holds(tmp_path, monkeypatch, groups, limits, slurm, expected):
    if groups:
        write_text(tmp_path / "proc/self/cgroup", f"{groups}\n")
    for name, limit in limits.items():
        write_text(tmp_path / "sys/fs/cgroup" / name, f"{limit}\n")
    monkeypatch.setattr(os, "environ", {f"SLURM_{name}": str(n) for name, n in slurm.items()})
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // MB
    assert machine_memory_mb(tmp_path) == (expected or physical)


def training(is_neural=True, transformer=None, **settings):
    wanted = SimpleNamespace(run=SimpleNamespace(is_neural=is_neural, settings=settings))
    return Job("training.train", "", "", {}, {"wanted": wanted, "transformer": transformer})


@pytest.mark.parametrize(("shards", "expected"), [([90], 3000), ([150, 270], 5860)])
def test_fine_tuning_claims_memory_by_the_weights(tmp_path, shards, expected):
    for number, size in enumerate(shards):
        with (tmp_path / f"model-{number}.safetensors").open("wb") as sparse:
            sparse.truncate(size * MB)
    transformer = SimpleNamespace(name=str(tmp_path), revision="main")
    assert job_memory_mb(training(transformer=transformer, finetune=True), 1500, 1) == expected
    assert job_memory_mb(training(transformer=transformer), 1500, 1) == 1500


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [(None, ["GPU-a", "GPU-b"]), ("1", ["1"]), ("1, 0,-1,2", ["1", "0"]), ("", []), ("-1", [])],
)
def test_the_users_choice_of_cards_holds(tmp_path, monkeypatch, chosen, expected):
    monkeypatch.setenv("PATH", path_with_two_cards(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen or "")
    if chosen is None:
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    assert visible_cards() == expected


def test_each_job_gets_the_card_that_has_the_least_to_do():
    cards, small, large = Cards(["2", "5"]), training(), training(finetune=True)

    def start(running, *jobs):
        lent = (running.enter_context(cards.lent(cards.claim(job))) for job in jobs)
        return [environment.get("CUDA_VISIBLE_DEVICES") for environment in lent]

    with ExitStack() as running:
        assert start(running, small, small, training(False), small) == ["2", "5", None, "2"]
    with ExitStack() as running:
        assert start(running, large, small, small, small) == ["2", "5", "5", "5"]
    assert Cards([]).claim(large) == 0

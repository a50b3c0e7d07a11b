"""The choice of device, with stand-ins for the driver."""

import logging
import warnings

import pytest
import torch
from support.programs import path_with, path_with_two_cards

from treewise.common.errors import TreewiseError
from treewise.training import devices

TOO_OLD = "CUDA initialization: The NVIDIA driver on your system is too old (found version 12040)"


@pytest.fixture
def said(monkeypatch, caplog, tmp_path):
    monkeypatch.setattr(devices, "log", logging.getLogger("devices"))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("PATH", path_with_two_cards(tmp_path))
    for name in ("_why_no_gpu", "_tell_once"):
        getattr(devices, name).cache_clear()
    caplog.set_level(logging.INFO, "devices")

    def choose(expected="cpu"):
        assert {devices.choose_device("auto").type for _ in range(3)} == {expected}
        (record,) = caplog.records
        return f"{record.levelname} {record.getMessage()}"

    yield choose
    for name in ("_why_no_gpu", "_tell_once"):
        getattr(devices, name).cache_clear()


def test_an_old_driver_is_named_with_the_remedy(said, monkeypatch):
    warn = lambda: bool(warnings.warn(f"{TOO_OLD}. Please update it.", stacklevel=1))  # noqa: E731
    monkeypatch.setattr(torch.cuda, "is_available", warn)
    cause = f"torch is built for CUDA 13.0, and cannot use the NVIDIA driver 550.54 ({TOO_OLD})"
    assert said().startswith(f"WARNING device auto is the CPU, as {cause}. Set device to cpu")
    with pytest.raises(TreewiseError, match=r"device is cuda, but .*too old.*uv pip install"):
        devices.choose_device("cuda")


def test_a_build_without_cuda_is_named(said, monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", None)
    assert "built without CUDA. Set device to cpu, or install" in said()


def test_a_machine_without_a_card_gets_no_warning(said, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", path_with(tmp_path, "nvidia-smi", "echo No devices; exit 6"))
    assert said() == "INFO device auto is the CPU, as torch finds no GPU"


def test_cards_that_the_user_has_hidden_get_no_warning(said, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert said() == "INFO device auto is the CPU, as CUDA_VISIBLE_DEVICES hides every GPU"


def test_a_gpu_is_named(said, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "H100")
    assert said("cuda") == "INFO device auto is the GPU, H100"
    assert devices.choose_device("cpu").type == "cpu"

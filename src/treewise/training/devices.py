"""Chooses the device that a run trains on, and names it for the record."""

import logging
import warnings
from functools import cache

import torch

from treewise.common import gpus, provenance
from treewise.common.errors import TreewiseError
from treewise.config.run import Run
from treewise.training.mixed_precision import uses_bfloat16

log = logging.getLogger(__name__)


def choose_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    lack, remedy = _why_no_gpu()
    if name == "cuda" and lack:
        raise TreewiseError(f"device is cuda, but {lack}", remedy or "Set it to auto or cpu.")
    if name == "auto":
        _tell_once(lack, remedy)
    return torch.device("cpu" if lack else "cuda")


@cache
def _why_no_gpu() -> tuple[str, str]:
    """Nothing if torch can use one. A remedy comes only where there is a GPU that it cannot use."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            return "", ""
    if not (driver := gpus.driver_version()) and not warned:
        return "torch finds no GPU", ""
    if driver and not gpus.visible_cards():
        return f"{gpus.VISIBLE} hides every GPU", ""
    release = torch.__version__.partition("+")[0]
    remedy = (
        "Set device to cpu, or install the build that suits the driver: "
        f"`uv pip install --torch-backend auto --reinstall-package torch torch=={release}`."
    )
    if not torch.version.cuda:
        return f"torch {release} is built without CUDA", remedy
    # Torch's first sentence gives the cause, such as a driver that is too old.
    said = "".join(f" ({str(one.message).partition('. ')[0]})" for one in warned[:1])
    unusable = f"the NVIDIA driver {driver or 'here'}{said}"
    return f"torch is built for CUDA {torch.version.cuda}, and cannot use {unusable}", remedy


@cache
def _tell_once(lack: str, remedy: str) -> None:
    if remedy:
        log.warning("device auto is the CPU, as %s. %s", lack, remedy)
    elif lack:
        log.info("device auto is the CPU, as %s", lack)
    else:
        log.info("device auto is the GPU, %s", torch.cuda.get_device_name())


def hardware(device: torch.device, run: Run) -> str:
    """All of the machine that the bits of a run depend on."""
    if device.type == "cuda":
        name = torch.cuda.get_device_name()
    else:
        name = f"{provenance.processor()}, {torch.backends.cpu.get_cpu_capability()}"
    return f"{name}, bfloat16" if uses_bfloat16(device, run) else name

"""Chooses the device that a run trains on, and names it for the record."""

import torch

from treewise import provenance
from treewise.config.run import Run
from treewise.errors import TreewiseError
from treewise.training.mixed_precision import uses_bfloat16


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise TreewiseError("device is cuda, but torch finds no GPU", "Set it to auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def hardware(device: torch.device, run: Run) -> str:
    """All of the machine that the bits of a run depend on."""
    if device.type == "cuda":
        name = torch.cuda.get_device_name()
    else:
        name = f"{provenance.processor()}, {torch.backends.cpu.get_cpu_capability()}"
    return f"{name}, bfloat16" if uses_bfloat16(device, run) else name

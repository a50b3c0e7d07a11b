"""This machine's NVIDIA cards, as their driver lists them. Torch is not needed for it."""

import os
import subprocess
from itertools import takewhile

VISIBLE = "CUDA_VISIBLE_DEVICES"
TOLD = "TREEWISE_DEVICE_TOLD"  # names a file, made by the job that says which device is used


def driver_version() -> str | None:
    """None if the machine has no card."""
    return next(iter(_listed("driver_version")), None)


def visible_cards() -> list[str]:
    """Their names for CUDA_VISIBLE_DEVICES. If that is set, only those in it."""
    if VISIBLE not in os.environ:
        return _listed("uuid")
    names = (name.strip() for name in os.environ[VISIBLE].split(","))
    # CUDA reads the list up to the first entry that names no card, such as -1.
    chosen = list(takewhile(lambda n: n.isdecimal() or n.startswith(("GPU-", "MIG-")), names))
    return chosen if chosen and driver_version() else []


def _listed(field: str) -> list[str]:
    command = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader"]
    try:
        return subprocess.check_output(
            command, stderr=subprocess.DEVNULL, text=True, timeout=30
        ).split()
    except (OSError, subprocess.SubprocessError):
        return []

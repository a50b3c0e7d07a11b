"""This machine's NVIDIA cards, as their driver lists them. Torch is not needed for it."""

import os
import subprocess
from contextlib import suppress
from itertools import product, takewhile
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

VISIBLE = "CUDA_VISIBLE_DEVICES"
SLOTS_A_CARD = 4  # one small model leaves most of a card idle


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


def claim_card(locks: Path) -> BaseFileLock | None:
    """Let this process see only a card that the fewest others use, while it holds the lock."""
    if len(cards := visible_cards()) > 1:
        for slot, card in product(range(SLOTS_A_CARD), cards):
            with suppress(Timeout):
                held = FileLock(locks / f"{card}.{slot}.lock", timeout=0).acquire().lock
                os.environ[VISIBLE] = card
                return held
    return None


def _listed(field: str) -> list[str]:
    command = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader"]
    try:
        return subprocess.check_output(
            command, stderr=subprocess.DEVNULL, text=True, timeout=30
        ).split()
    except (OSError, subprocess.SubprocessError):
        return []

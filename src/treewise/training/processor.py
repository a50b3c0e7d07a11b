"""Sets the process up for training on a CPU."""

import ctypes
import platform

import torch

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def tune_for_training() -> None:
    torch.set_num_threads(1)  # the bits of a result must not depend on the cores at hand
    torch.set_flush_denormal(True)  # gradients near zero would slow a CPU several times
    if platform.libc_ver()[0] == "glibc":
        # By default each batch's tensors go back to the system, and the next faults them in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)

"""Tells Snakemake what its own triggers cannot see.

Those rest on time stamps and on `.snakemake/`, and DVC keeps neither. Nor do they see imported
code. So each rule has one further input, whose time stamp says whether its output is current.
"""

import os
import time
from functools import cache

from treewise.common.files import write_text
from treewise.steps.layout import Layout


@cache
def freshness_file(output: str, is_current: bool) -> str:
    """A file that is older than the output if that is current, and newer if it is not."""
    # In a folder of its own, as Snakemake remembers the listing of each folder that it has seen.
    path = Layout().cache / "freshness" / output / "stamp"
    if not is_current or not path.exists():
        write_text(path, str(time.time_ns()))  # Snakemake passes over a file with its old content
    if is_current:
        os.utime(path, (0, 0))
    return str(path)

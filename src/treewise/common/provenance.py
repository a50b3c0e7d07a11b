"""Which code and which machine made a result."""

import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path


def commit() -> str:
    """The project's commit, marked if files differ from it; outside git, treewise's version."""
    command = ["git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return f"treewise {version('treewise')}"


def processor() -> str:
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.+)", details.read_text())
    return f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores"

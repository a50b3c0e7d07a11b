"""Stand-ins for the programs of machines that the tests do not have."""

import os


def path_with(folder, name, script):
    """A PATH on which `name` is this shell script."""
    (program := folder / "bin" / name).parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return f"{program.parent}{os.pathsep}{os.environ['PATH']}"


def path_with_two_cards(folder):
    script = 'case "$1" in *uuid) echo GPU-a; echo GPU-b;; *) echo 550.54; echo 550.54;; esac'
    return path_with(folder, "nvidia-smi", script)

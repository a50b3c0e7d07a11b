"""The command line. A command imports what it needs only when it runs."""

import atexit
import gc
import io
import os
import signal
import sys


def main() -> None:
    # Small models gain little from more threads, and lose on a busy machine.
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # Importing torch makes millions of objects. Searching them for cycles, time and again and
    # once more on exit, would take two seconds.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that jobs are stopped too
    from treewise.cli.app import app

    # The output is the same bytes whatever the locale, and no text can fail to print.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    app(prog_name="treewise")

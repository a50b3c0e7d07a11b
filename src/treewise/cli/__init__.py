"""The command line. A command imports what it needs only when it runs."""

import io
import sys


def main() -> None:
    from treewise.cli.app import app

    # The output is the same bytes whatever the locale, and no text can fail to print.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    app(prog_name="treewise")

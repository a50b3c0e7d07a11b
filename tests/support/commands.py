"""The `treewise` command, and small invented files for every task."""

import csv
import json
import logging
from itertools import product

from typer.testing import CliRunner

from treewise import ask
from treewise.cli.app import app

NAMES = ("Anna", "Omar", "Mei", "Ivan")
THINGS = ("boat", "piano", "letter", "garden", "bicycle")
OPTIONS = {"task": "document", "lang": "en", "vectors": "none", "tracking_uri": None}
SMALL = (
    *("--vectors", "none", "--tracking-uri", "none", "--set", "lr=0.01", "--set", "dropout=0.0"),
    *("--set", "embedding_size=16", "--set", "hidden_size=12"),
)


def treewise(*arguments, succeeds=True, stdin=None):
    """Runs in this process, which saves importing torch each time. A traceback fails the test."""
    result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    logging.getLogger("treewise").handlers.clear()  # their streams are closed
    assert (result.exit_code == 0) == succeeds, result.output
    return result


def asked(data, out, **changes):
    return ask(data, out=out, **OPTIONS | changes)


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def rows_for(task):
    """Rows whose label follows from a word or a position, so that a tiny model gets all right."""
    rows = []
    for name, verb, thing in product(NAMES, ("loved", "sold"), THINGS):
        text = f"{name} {verb} the {thing}."
        if task == "document":
            rows.append({"text": text, "label": verb})
        elif task == "pair":
            rows.append({"text_a": text, "text_b": f"It was a {thing}.", "label": verb})
        elif task in ("relation", "coref"):
            rows.append({"text": f"<e1>{name}</e1> {verb} <e2>the {thing}</e2>.", "label": verb})
        elif task == "entity":
            rows.append({"text": f"<e1>{name}</e1> {verb} the {thing}.", "label": "person"})
            rows.append({"text": f"{name} {verb} <e1>the {thing}</e1>.", "label": "thing"})
        else:
            rows.append({"text": f"<e2>{name}</e2> <e1>{verb}</e1> the {thing}.", "label": "A0"})
            rows.append({"text": f"{name} <e1>{verb}</e1> <e2>the {thing}</e2>.", "label": "A1"})
    return rows

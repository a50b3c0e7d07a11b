"""`treewise check`: what was understood of a file, and what looks wrong in it."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from statistics import median_low
from typing import Any

from rich.console import Console
from rich.table import Table

from treewise.cli.options import Reading
from treewise.corpus.checks import given_trees, label_counts, repeats, warnings
from treewise.corpus.formats.tabular import describe
from treewise.corpus.recognising import TABLE
from treewise.corpus.userfiles import opened
from treewise.tasks import TASKS

_LABELS_SHOWN = 30


def check(file: Path, task: str, reading: Reading, as_json: bool) -> None:
    notes: list[str] = []
    with opened(file, reading.options) as source:
        examples = source.labelled(task, notes.append)
        is_table = source.format == TABLE
        layout = asdict(describe(source.path, task, source.options)) if is_table else None
    lengths = [len(text.raw) for example in examples for text in example.texts]
    duplicates, conflicts = repeats(examples, task)
    report = {
        "file": source.shown,
        "task": task,
        "format": source.format,
        "layout": layout,
        "examples": len(examples),
        "instances": sum(len(example.instances) for example in examples),
        "labels": dict(label_counts(examples).most_common()),
        "characters": {"min": min(lengths), "median": median_low(lengths), "max": max(lengths)},
        "trees": given_trees(examples),
        "duplicates": duplicates,
        "conflicts": conflicts,
        "notes": [*notes, *warnings(examples, task)],
    }
    if as_json:
        print(json.dumps(report, ensure_ascii=False, indent=1))
    else:
        _show(report)


def _show(report: dict[str, Any]) -> None:
    lengths, labels = report["characters"], Counter(report["labels"])
    facts = {
        "File": report["file"],
        **(_layout_facts(report["layout"]) if report["layout"] else {"Format": report["format"]}),
        "Examples": f"{report['examples']:,}",
        **({"Spans": f"{report['instances']:,}"} if TASKS[report["task"]].labels_spans else {}),
        "Characters": f"{lengths['min']:,} to {lengths['max']:,}, median {lengths['median']:,}",
        "Trees": " and ".join(report["trees"]) or "none; the texts will be parsed",
        "Duplicates": f"{report['duplicates']:,}",
        "Labels": f"{len(labels):,}",
    }
    summary = Table.grid(padding=(0, 2))
    summary.add_column(style="bold")
    summary.add_column(overflow="fold")
    for fact in facts.items():
        summary.add_row(*fact)
    counts = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for side in ("left", "right", "right"):
        counts.add_column(justify=side, overflow="fold")
    for label, count in labels.most_common(_LABELS_SHOWN):
        counts.add_row(_printable(label), f"{count:,}", f"{count / labels.total():.1%}")
    if len(labels) > _LABELS_SHOWN:
        counts.add_row(f"and {len(labels) - _LABELS_SHOWN:,} more; --json lists all")
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(summary, counts)
    for note in report["notes"]:
        print(f"Note: {note}")


def _layout_facts(layout: dict[str, Any]) -> dict[str, str]:
    details = [layout["kind"], layout["encoding"]]
    details += [f"{key} {layout[key]!r}" for key in ("separator", "sheet") if layout[key]]
    details += [f"no {key}" for key in ("header", "quoting") if layout[key] is False]
    facts = {
        "Format": ", ".join(filter(None, details)),
        "Columns": ", ".join(f"{field} = {name!r}" for field, name in layout["used"].items()),
        "Ignored": ", ".join(
            repr(c) for c in layout["columns"] if c not in layout["used"].values()
        ),
    }
    return {name: fact for name, fact in facts.items() if fact}


def _printable(label: str) -> str:
    return label if label.isprintable() else repr(label)

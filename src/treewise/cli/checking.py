"""`treewise check`: what was understood of a file, and what looks wrong in it."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import median_low
from typing import Any

from rich.console import Console, JustifyMethod
from rich.table import Column, Table

from treewise.cli.options import Reading
from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.corpus.checks import given_trees, label_counts, repeats, warnings
from treewise.corpus.language import identify
from treewise.corpus.metrics import negative_class
from treewise.corpus.records import Example, Instance
from treewise.corpus.userfiles import opened
from treewise.serving import keys

_LABELS_SHOWN = 30
_EXAMPLES_SHOWN = 3
_CHARACTERS_SHOWN = 160  # of each stretch between two marks


def check(file: Path, task: str, reading: Reading, as_json: bool) -> None:
    notes: list[str] = []
    with opened(file, reading.options) as source:
        examples = source.labelled(task, notes.append)
        layout = source.layout(task)
    labels, negative = label_counts(examples), None
    if task == "relation" or source.negative:
        negative = negative_class(labels, source.negative)
    lengths = [len(text.raw) for example in examples for text in example.texts]
    duplicates, conflicts = repeats(examples, task)
    try:
        language = identify(examples)
    except TreewiseError as error:
        language = None
        notes.append(f"Training will stop: {error}")
    report = {
        "file": source.shown,
        "task": task,
        "format": source.format,
        "layout": layout and asdict(layout),
        "language": language,
        "examples": len(examples),
        "instances": sum(len(example.instances) for example in examples),
        "labels": dict(labels.most_common()),
        "negative": negative,
        "characters": {"min": min(lengths), "median": median_low(lengths), "max": max(lengths)},
        "trees": given_trees(examples),
        "duplicates": duplicates,
        "conflicts": conflicts,
        "sample": [_as_read(example, task) for example in examples[:_EXAMPLES_SHOWN]],
        "notes": [*notes, *warnings(examples, task)],
    }
    if as_json:
        print(json.dumps(report, ensure_ascii=False, indent=1))
    else:
        _show(report, examples)


def _as_read(example: Example, task: str) -> dict[str, Any]:
    shown: dict[str, Any] = {"id": example.id, "text": example.texts[0].raw, **keys.texts(example)}
    if not TASKS[task].labels_spans:
        return shown | {"label": example.instances[0].label} | keys.entities(example, task)
    spans = [keys.place(example, task, i.spans) | {"label": i.label} for i in example.instances]
    return shown | {"label": spans[0]["label"] if len(spans) == 1 else None, "spans": spans}


def _marked(example: Example) -> tuple[str, str]:
    """The label of its first decision, and its text around that decision's spans."""
    first = example.instances[0] if example.instances else Instance("", example.predicates[:1])
    marks: list[tuple[int, int, str]] = []  # at one place, a span closes before the next opens
    for number, (start, end) in enumerate(first.spans, 1):
        marks += (start, 1, f"<e{number}>"), (end, 0, f"</e{number}>")
    raw, marked, done = example.texts[0].raw, "", 0
    for place, _, mark in [*sorted(marks), (len(raw), 0, "")]:
        marked, done = marked + _shortened(raw[done:place]) + mark, place
    texts = [marked, *(_shortened(text.raw) for text in example.texts[1:])]
    return _printable(first.label or ""), " | ".join(_printable(" ".join(t.split())) for t in texts)


def _shortened(text: str) -> str:
    half = _CHARACTERS_SHOWN // 2
    return text if len(text) <= _CHARACTERS_SHOWN else f"{text[:half]} ... {text[-half:]}"


def _show(report: dict[str, Any], examples: Sequence[Example]) -> None:
    lengths, labels = report["characters"], Counter(report["labels"])
    facts = {
        "File": report["file"],
        **(_layout_facts(report["layout"]) if report["layout"] else {"Format": report["format"]}),
        "Language": report["language"] or "unknown",
        "Examples": f"{report['examples']:,}",
        **({"Spans": f"{report['instances']:,}"} if TASKS[report["task"]].labels_spans else {}),
        "Characters": f"{lengths['min']:,} to {lengths['max']:,}, median {lengths['median']:,}",
        "Trees": " and ".join(report["trees"]) or "none; the texts will be parsed",
        "Duplicates": f"{report['duplicates']:,}",
        **({"No relation": _printable(report["negative"])} if report["negative"] else {}),
        "Labels": f"{len(labels):,}",
    }
    summary = Table.grid(Column(style="bold"), Column(overflow="fold"), padding=(0, 2))
    for fact in facts.items():
        summary.add_row(*fact)
    counts = [
        (_printable(label), f"{count:,}", f"{count / labels.total():.1%}")
        for label, count in labels.most_common(_LABELS_SHOWN)
    ]
    if len(labels) > _LABELS_SHOWN:
        counts.append((f"and {len(labels) - _LABELS_SHOWN:,} more; --json lists all", "", ""))
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(summary, _indented(counts, "left", "right", "right"))
    console.print("The first examples, as they were read", style="bold")
    console.print(_indented(map(_marked, examples[:_EXAMPLES_SHOWN]), "left", "left"))
    for note in report["notes"]:
        print(f"Note: {note}")


def _indented(rows: Iterable[Sequence[str]], *sides: JustifyMethod) -> Table:
    columns = (Column(justify=side, overflow="fold") for side in sides)
    table = Table(*columns, box=None, show_header=False, padding=(0, 0, 0, 2))
    for row in rows:
        table.add_row(*row)
    return table


def _layout_facts(layout: dict[str, Any]) -> dict[str, str]:
    details = [layout["tool"], layout["kind"], layout["encoding"]]
    details += [f"{key} {layout[key]!r}" for key in ("separator", "sheet") if layout[key]]
    details += [f"no {key}" for key in ("header", "quoting") if layout[key] is False]
    ignored = [name for name in layout["columns"] if name not in layout["used"].values()]
    facts = {
        "Format": ", ".join(filter(None, details)),
        "Columns": ", ".join(f"{field} = {name!r}" for field, name in layout["used"].items()),
        "Ignored": ", ".join(map(repr, ignored)),
    }
    return {name: fact for name, fact in facts.items() if fact}


def _printable(label: str) -> str:
    return label if label.isprintable() else repr(label)

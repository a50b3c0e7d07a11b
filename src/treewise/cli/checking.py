"""`treewise check`: what was understood of a file, and what looks wrong in it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import median_low
from typing import Any

from rich.console import Console
from rich.table import Table

from treewise.cli.inputs import opened
from treewise.cli.options import Reading
from treewise.cli.recognising import TABLE
from treewise.config.tasks import TASKS
from treewise.corpus.formats.tabular import describe
from treewise.corpus.records import Example

_LABELS_SHOWN = 30


def check(file: Path, task: str, reading: Reading, as_json: bool) -> None:
    notes: list[str] = []
    with opened(file, reading) as source:
        examples = source.labelled(task, notes.append)
        is_table = source.format == TABLE
        layout = asdict(describe(source.path, task, source.options)) if is_table else None
    lengths = [len(text.raw) for example in examples for text in example.texts]
    duplicates, conflicts = _repeats(examples, task)
    report = {
        "file": source.shown,
        "task": task,
        "format": source.format,
        "layout": layout,
        "examples": len(examples),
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


def label_counts(examples: Sequence[Example]) -> Counter[str]:
    return Counter(i.label for example in examples for i in example.instances if i.label)


def given_trees(examples: Sequence[Example]) -> list[str]:
    """The kinds of tree that every text comes with."""
    texts = [text for example in examples for text in example.texts]
    kinds = {"dependencies": "heads", "constituents": "tree"}
    return [kind for kind, field in kinds.items() if all(getattr(text, field) for text in texts)]


def question(example: Example, task: str) -> object:
    """What two examples share if one repeats the other."""
    spans = () if TASKS[task].labels_spans else example.instances[0].spans
    return tuple(text.raw for text in example.texts), spans


def _repeats(examples: Sequence[Example], task: str) -> tuple[int, int]:
    """How many examples repeat an earlier one, and how many are labelled in several ways."""
    answers = defaultdict(set)
    for example in examples:
        answers[question(example, task)].add(frozenset(example.instances))
    return len(examples) - len(answers), sum(len(found) > 1 for found in answers.values())


def warnings(examples: Sequence[Example], task: str) -> Iterator[str]:
    labels = label_counts(examples)
    duplicates, conflicts = _repeats(examples, task)
    if duplicates:
        yield (
            f"Examples that repeat an earlier one: {duplicates:,}. They flatter the score of a "
            "dev or test set that is carved from this file."
        )
    if conflicts:
        yield f"Texts that are labelled in more than one way: {conflicts:,}."
    if len(labels) == 1 and not TASKS[task].labels_spans:
        yield "There is only one label, so there is nothing to learn."
    if single := [label for label, count in labels.items() if count == 1]:
        doubt = " Is this the label column?" if len(single) > labels.total() / 2 else ""
        yield f"Labels that occur only once: {len(single):,}, such as {single[0][:40]!r}.{doubt}"


def _show(report: dict[str, Any]) -> None:
    lengths, labels = report["characters"], Counter(report["labels"])
    facts = {
        "File": report["file"],
        **(_layout_facts(report["layout"]) if report["layout"] else {"Format": report["format"]}),
        "Examples": f"{report['examples']:,}",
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

"""What holds across a labelled table's rows: which have a label, and which are one example."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from treewise.corpus.formats.tabular import labels
from treewise.corpus.formats.tabular.table import Context
from treewise.corpus.records import Example


def with_labels(rows: Iterable[Example], context: Context) -> Iterator[Example]:
    """Without the rows whose label, such as `-`, stands for none."""
    counts, waiting = Counter[str](), list[Example]()
    for row in rows:
        own = [instance.label for instance in row.instances if instance.label]
        counts.update(own)
        # Only the whole file shows what such a label means.
        if waiting or any(map(labels.may_be_no_label, own)):
            waiting.append(row)
        else:
            yield row
    marks = labels.no_labels(counts)
    labels.check_classes({label: counts[label] for label in counts if label not in marks})
    for row in waiting:
        if row.instances and (label := row.instances[0].label) in marks:
            context.count(f"left out, rows with {label!r} for a label", row.id)
        else:
            yield row


def merged(examples: Iterable[Example], context: Context) -> Iterator[Example]:
    """Adjacent rows about one text become one example."""
    for rows in _runs(examples):
        instances = [instance for row in rows for instance in row.instances]
        distinct = tuple(dict.fromkeys(instances))
        for _ in range(len(instances) - len(distinct)):
            context.count("repeated rows, counted once", rows[0].id)
        predicates = tuple(dict.fromkeys(span for row in rows for span in row.predicates))
        group = max(row.group for row in rows)
        yield replace(rows[0], instances=distinct, predicates=predicates, group=group)


def _runs(examples: Iterable[Example]) -> Iterator[list[Example]]:
    """Another group begins another example, but one of an example's rows may name it for all."""
    for _, adjacent in groupby(examples, key=lambda example: example.texts):
        rows: list[Example] = []
        group = ""
        for row in adjacent:
            if group and row.group not in ("", group):
                yield rows
                rows = []
            rows.append(row)
            group = row.group or group
        yield rows


def with_unique_ids(examples: Iterable[Example], context: Context) -> Iterator[Example]:
    uses: dict[str, int] = {}
    for example in examples:
        id = example.id
        while id in uses:
            uses[example.id] += 1
            id = f"{example.id}#{uses[example.id]}"
        uses[id] = 1
        if id != example.id:
            context.count("repeated ids, made unique", id)
        if context.options.group_column and not example.group:
            context.count("examples with a blank group, grouped by their text alone", id)
        yield replace(example, id=id)

"""What holds across a labelled table's rows: one example for a text, and one for an id."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from treewise.corpus.formats.tabular.table import Context
from treewise.corpus.records import Example


def merged(examples: Iterable[Example], context: Context) -> Iterator[Example]:
    """Adjacent rows about one text become one example."""
    for rows in _runs(examples):
        instances = [instance for row in rows for instance in row.instances]
        distinct = tuple(dict.fromkeys(instances))
        if repeats := len(instances) - len(distinct):
            context.note(f"example {rows[0].id}: {repeats} repeated row(s) counted once")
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


def noting_blank_groups(examples: Iterable[Example], context: Context) -> Iterator[Example]:
    blank = []
    for example in examples:
        if not example.group:
            blank.append(example.id)
        yield example
    if blank:
        context.note(
            f"{len(blank):,} example(s) have a blank group and are grouped by their text alone, "
            f"the first being {blank[0]!r}"
        )


def with_unique_ids(examples: Iterable[Example], context: Context) -> Iterator[Example]:
    uses: dict[str, int] = {}
    renamed = []
    for example in examples:
        id = example.id
        while id in uses:
            uses[example.id] += 1
            id = f"{example.id}#{uses[example.id]}"
        uses[id] = 1
        if id != example.id:
            renamed.append(id)
        yield replace(example, id=id)
    if renamed:
        context.note(
            f"{len(renamed):,} repeated id(s) were made unique, the first as {renamed[0]!r}"
        )

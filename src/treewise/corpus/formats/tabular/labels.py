"""A row's one label, and the columns that look like classes and are none."""

import re
from ast import literal_eval
from collections.abc import Collection
from contextlib import suppress

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular.table import Context, LeftOut
from treewise.corpus.formats.tabular.values import folded, name_of

_EXACT = "If these are classes all the same, pass --exact-labels."
_ONE_LABEL = "Each example needs one: keep the main label, or make a yes-or-no file for each."
_NUMBER = re.compile(r"-?\d*\.?\d+(e-?\d+)?")
_MOST_GRADES = 5


def label_of(cell: object, context: Context) -> str | LeftOut:
    if isinstance(cell, LeftOut):
        return cell
    if isinstance(cell, str) and cell.startswith("[") and not context.options.exact_labels:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            # pandas writes a list as Python does, and an array without commas.
            cell = literal_eval(re.sub(r"(?<=[\d.'])\s+(?=[\d'])", ",", cell))
    if isinstance(cell, list):
        if len(cell) > 1:
            raise TreewiseError(f"the row has several labels, {repr(cell)[:40]}", _ONE_LABEL)
        return name_of(cell[0], "label") if cell else LeftOut("rows with an empty list of labels")
    return name_of(cell, "label")


class Spellings:
    """Refuses `Good` beside `good`: one would become a class of its own, unnoticed."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[str, str]] = {}

    def check(self, label: str, place: str, line: int | None) -> None:
        here = f"on line {line}" if line else f"in {place}"
        first, there = self._first.setdefault(folded(label).rstrip(".") or label, (label, here))
        if label != first:
            raise TreewiseError(
                f"the label {label!r} is spelled {first!r} {there}",
                "Spell them alike, or pass --exact-labels if they are different labels.",
                file=place,
                line=line,
            )


def check_classes(labels: Collection[str]) -> None:
    """Of a whole file."""
    if {*labels} == {"-1"}:
        cause = "every label is -1, which marks a hidden one, so nothing can be scored"
        raise TreewiseError(cause, "Give a split with labels. `treewise predict` takes this one.")
    for label in sorted(labels):
        for joint in "#|;,":
            known = [part.strip() in labels for part in label.split(joint)]
            is_joined = len(known) > 1 and all(map(str.strip, label.split(joint)))
            # doccano joins with #. The other marks are common in the name of one class.
            if is_joined and (any(known) if joint == "#" else all(known)):
                cause = f"{label[:40]!r} is several labels, joined by {joint}"
                raise TreewiseError(cause, f"{_ONE_LABEL} {_EXACT}")
    if len(labels) > _MOST_GRADES and all(map(_NUMBER.fullmatch, labels)):
        fractions = sorted(label for label in labels if not (2 * float(label)).is_integer())
        if fractions:  # half stars are classes
            cause = f"the labels, such as {fractions[0]}, are scores and not classes"
            raise TreewiseError(cause, f"Round them, or cut them at a threshold. {_EXACT}")

"""The table record that every renderer reads."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Number:
    value: float
    style: str = ".1f"  # a format specification
    spread: float | None = None  # standard deviation over seeds
    interval: tuple[float, float] | None = None

    def __str__(self) -> str:
        sign, digits = self.style.rpartition("+")[1:]
        text = format(self.value, f"{sign}z{digits}")  # z: a tiny loss is not shown as -0.0
        if self.spread is not None:
            text += f" ± {self.spread:{self.style}}"
        if self.interval is not None:
            low, high = self.interval  # an end keeps its sign, which says whether zero is inside
            text += f" ({low:{self.style}}, {high:{self.style}})"
        return text


Cell = str | int | Number | None
Row = dict[str, Cell]


@dataclass(frozen=True)
class Table:
    """All text is plain. A line break in a column's name parts its group from the name proper."""

    name: str  # of its files
    title: str
    rows: list[Row]
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        """In order of first appearance, without those that are empty throughout."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(text_of(row.get(name)) for row in self.rows)]

    def is_numeric(self, column: str) -> bool:
        return any(isinstance(row.get(column), int | Number) for row in self.rows)

    def text_rows(self) -> list[list[str]]:
        columns = self.columns
        return [[text_of(row.get(column)) for column in columns] for row in self.rows]


def text_of(cell: Cell) -> str:
    if cell is None:
        return ""
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def distinct(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, items)))

"""The tasks: which spans each asks for, and which head reads them."""

from dataclasses import dataclass
from typing import Literal

TaskName = Literal["relation", "document", "pair", "entity", "role", "coref", "srl"]
MetricName = Literal[
    "semeval", "tacred", "macro-f1", "positive-f1", "accuracy", "matthews", "span-f1"
]
HeadName = Literal["linear", "mlp", "pair", "probe", "biaffine"]


@dataclass(frozen=True)
class Task:
    head: HeadName
    # What the head reads, in order: ("span", i) is an instance's i-th span, ("text", i) all of
    # the example's i-th text.
    reads: tuple[tuple[Literal["span", "text"], int], ...]

    @property
    def labels_spans(self) -> bool:
        """True where a text has any number of labelled spans, false where it has one label."""
        return all(kind == "span" for kind, _ in self.reads)

    @property
    def finds_spans(self) -> bool:
        """True where the labelled spans are not given: every node is a candidate, or gets null."""
        return self.head == "biaffine"


TASKS: dict[str, Task] = {
    "relation": Task("linear", (("span", 0), ("text", 0), ("span", 1))),
    "document": Task("mlp", (("text", 0),)),
    "pair": Task("pair", (("text", 0), ("text", 1))),
    "entity": Task("probe", (("span", 0),)),
    "role": Task("probe", (("span", 0), ("span", 1))),
    "coref": Task("probe", (("span", 0), ("span", 1))),
    "srl": Task("biaffine", (("span", 0), ("span", 1))),
}

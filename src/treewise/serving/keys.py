"""How a prediction names its texts and spans. `treewise check` shows examples likewise."""

from collections.abc import Mapping, Sequence
from typing import Any

from treewise.corpus.records import Example, Span
from treewise.serving import ANCHORS, ENTITIES


def texts(row: Example) -> dict[str, str]:
    names = ("text",) if len(row.texts) == 1 else ("text_a", "text_b")
    return {name: text.raw for name, text in zip(names, row.texts, strict=True)}


def entities(row: Example, task: str) -> dict[str, Any]:
    spans = row.instances[0].spans if task == "relation" else ()
    return {name: _quoted(row, span) for name, span in zip(ENTITIES, spans, strict=False)}


def place(row: Example, task: str, spans: Sequence[Span]) -> dict[str, Any]:
    anchor = {ANCHORS[task]: _quoted(row, spans[0])} if task in ANCHORS else {}
    return _quoted(row, spans[-1]) | anchor


def offsets_of(place: Mapping[str, Any], task: str) -> tuple[Span, ...]:
    """The spans that a `place` was made of."""
    parts = [place[ANCHORS[task]], place] if task in ANCHORS else [place]
    return tuple((int(part["start"]), int(part["end"])) for part in parts)


def _quoted(row: Example, span: Span) -> dict[str, Any]:
    return {"start": span[0], "end": span[1], "text": row.texts[0].raw[slice(*span)]}

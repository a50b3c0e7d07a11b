"""Sets the arcs that a model read beside the parse: shortest paths and attachment scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from treewise.corpus.dependencies import shortest_path
from treewise.corpus.records import ROOT, Example, Span
from treewise.features.units import units_of

_WORD_COLUMNS = {
    "example": str,
    "position": int,
    "word": str,
    "entity": int,
    "head": int,
    "label": str,
    "on_path": bool,
    "model_head": int,
    "saliency": float,
}


@dataclass(frozen=True, slots=True)
class WordArc:
    head: int  # word positions in the text
    dependent: int
    saliency: float  # positive if more of the arc would make the model surer


def entity_words(example: Example) -> list[Span]:
    """The words that each entity touches; it may begin or end inside one."""
    units = units_of(example, "words")[0]
    covered = map(units.covering, example.instances[0].spans)
    return [(units.words[first], units.words[end - 1] + 1) for first, end in covered]


def arc_tables(
    examples: Sequence[Example], arcs: Sequence[Sequence[WordArc]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The measures of each relation example, and its words. One without a parse has neither."""
    rows, path_lengths = [], {}
    for example, read in zip(examples, arcs, strict=True):
        text = example.texts[0]
        if text.heads is None:
            continue
        entities = entity_words(example)
        path = shortest_path(text.heads, *entities)
        path_lengths[example.id] = None if path is None else len(path)
        entering = {arc.dependent: (arc.head, arc.saliency) for arc in read}
        for position, word in enumerate(text.words):
            inside = (n for n, span in enumerate(entities, 1) if position in range(*span))
            label = text.deprels[position] if text.deprels else "unlabelled"
            parsed = text.heads[position], label, position in (path or ())
            own = entering.get(position, (ROOT, 0.0))
            rows.append((example.id, position, word, next(inside, 0), *parsed, *own))
    words = pd.DataFrame(rows, columns=list(_WORD_COLUMNS)).astype(_WORD_COLUMNS)
    measures = _measures(words, pd.Series(path_lengths, dtype=float))
    return measures.reindex([example.id for example in examples]).reset_index(drop=True), words


def _measures(words: pd.DataFrame, path_lengths: pd.Series) -> pd.DataFrame:
    owners = words["example"]
    on_path = (saliency_shares(words) * words["on_path"]).groupby(owners).sum(min_count=1)
    return pd.DataFrame(
        {
            "arcs": (words["head"] != ROOT).groupby(owners).sum(),
            "path_length": path_lengths,
            "path_share": on_path.where(path_lengths.reindex(on_path.index) > 0),
            "uas": (words["model_head"] == words["head"]).groupby(owners).mean(),
            "random_uas": chance_of_head(words).groupby(owners).mean(),
        }
    )


def saliency_shares(words: pd.DataFrame) -> pd.Series:
    """Each arc's share of its example's absolute saliency; NaN where that is zero."""
    size = words["saliency"].abs()
    return size / size.groupby(words["example"]).transform("sum")


def chance_of_head(words: pd.DataFrame) -> pd.Series:
    """In a uniformly random tree over n words, each head and the root are equally likely: 1/n."""
    return 1 / words.groupby("example")["position"].transform("size")

"""examples.csv: every decision that a declared treatment's trees fixed or broke."""

from collections.abc import Iterator

import pandas as pd

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Study
from treewise.analysis.shapes import spans_of
from treewise.analysis.treatment import parsed_examples

_COLUMNS = ["dataset", "change", "id", "text", "spans", "gold", "with_tree", "without_tree"]
_JOINT = " | "  # of a pair's texts, a decision's spans, or a span's labels


def examples_frame(study: Study) -> pd.DataFrame:
    rows = [row for answer in study.answers if answer.against_flat for row in _rows(study, answer)]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _rows(study: Study, answer: Answer) -> Iterator[tuple[str, ...]]:
    if not (examples := parsed_examples(study, answer)):
        return
    dataset = study.selection.datasets[answer.dataset].name
    for change in answer.changes:
        texts = [text.raw for text in examples[change.example].texts]
        spans = [texts[0][start:end] for start, end in spans_of(change.spans)]
        listed = texts, spans, change.gold, change.treatment.usual, change.flat.usual
        yield dataset, change.kind, change.example, *map(_JOINT.join, listed)

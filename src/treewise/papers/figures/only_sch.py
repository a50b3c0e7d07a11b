"""Table 7: examples that DepGCN-Ex with SCH gets right and its rivals do not."""

from pathlib import Path

import pandas as pd

from treewise.analysis.systems import is_right
from treewise.corpus.records import Example
from treewise.corpus.storage import read_examples
from treewise.papers.subject import PARSED_SCH, Subject
from treewise.reporting.figures import canvas
from treewise.reporting.table import Number, Row, Table

_TITLE = "Examples that only SCH gets right (as the SCH paper's Table 7)"
_SHOWN = 10
_CONTEXT = 80  # characters before and after the entities


def only_sch(subject: Subject) -> Table:
    sch, rivals = subject.system(PARSED_SCH), subject.rivals()
    tables = {system: pd.concat(system.decisions(subject.split)) for system in (sch, *rivals)}
    hits = pd.DataFrame({s.title: is_right(t).groupby(level=0).mean() for s, t in tables.items()})
    alone = (hits > 0.5).mul((hits < 0.5).sum(axis=1) == len(rivals), axis=0)
    found = (
        tables[sch].groupby(level=0).agg({"example": "first", "gold": "first", "margin": "mean"})
    )
    found = found[alone[sch.title]].sort_values("margin", ascending=False, kind="stable")
    turns = found.groupby("gold").cumcount().sort_values(kind="stable")
    shown = found.loc[turns.index[:_SHOWN]].sort_values("gold", kind="stable")

    folder = Path(subject.study.selection.datasets[subject.dataset].examples)
    examples = {e.id: e for e in read_examples(folder / f"{subject.split}.jsonl.gz")}
    rows: list[Row] = []
    for number, of in shown.iterrows():
        guesses = {rival.title: tables[rival].loc[[number]] for rival in rivals}
        rows.append(
            {
                "Example": of["example"],
                "Relation": of["gold"],
                **{title: _commonest_error(guess) for title, guess in guesses.items()},
                "Margin": Number(of["margin"], ".2f"),
                "Text": marked_text(examples[of["example"]]),
            }
        )
    counts = ", ".join(f"{title} {count:,}" for title, count in alone.sum().items())
    notes = [
        "These examples are chosen by their outcome, and so are no evidence of it.",
        f"Of {len(hits):,} examples, the number that only one model gets right is: {counts}. "
        "Right and wrong mean under most seeds.",
        f"Up to {_SHOWN} are shown: the classes take turns, each giving its largest margin.",
        canvas.seeds_note({system.title: len(system.folders) for system in tables}),
    ]
    return Table("only-sch", _TITLE, rows, notes, ("md", "csv", "tex"))


def _commonest_error(decisions: pd.DataFrame) -> str:
    return str(decisions["predicted"][~is_right(decisions)].mode().iloc[0])


def marked_text(example: Example) -> str:
    """The text around the entities, which are put in <e1> and <e2> tags."""
    raw, marks = example.texts[0].raw, []
    for number, (start, end) in enumerate(example.instances[0].spans, 1):
        marks += [(start, 1, -end, f"<e{number}>"), (end, 0, -start, f"</e{number}>")]
    marks.sort()
    done, end = max(marks[0][0] - _CONTEXT, 0), marks[-1][0] + _CONTEXT
    pieces = ["…"] if done > 0 else []
    for place, _, _, tag in marks:
        pieces += [raw[done:place], tag]
        done = place
    return "".join([*pieces, raw[done:end], "…" if end < len(raw) else ""])

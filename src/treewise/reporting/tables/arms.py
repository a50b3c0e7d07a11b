"""The compact table for a paper: every arm of each answer, and the gain over it."""

from collections.abc import Iterator

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Study
from treewise.analysis.quick import QuickAnswer
from treewise.analysis.rule import Gain
from treewise.analysis.systems import System
from treewise.config.data import HELD_OUT
from treewise.reporting.labels import dataset_title, metric_name, score_title
from treewise.reporting.table import Number, Row, Table, distinct
from treewise.reporting.tables.notes import data_notes
from treewise.reporting.tables.scores import score_cell
from treewise.reporting.verdict import lead
from treewise.reporting.wording import decimals

_NOTE = (
    "Gain is that of the model with parsed trees over the row's model, in points, with its 95% "
    "interval. Scores are in percent."
)
_SPREAD = "± gives the standard deviation over seeds."
_ESTIMATED = (
    "Gains over the kernel model's arms are estimated from the log-loss, so they are not the "
    "differences of the scores."
)
Arm = tuple[str, System | None, Gain | None]  # its name, and the treatment's gain over it


def reported(study: Study) -> list[Answer]:
    """The answers that a paper would give."""
    return [answer for answer in study.answers if answer.primary and answer.against_flat]


def tested_title(study: Study, answer: Answer) -> str:
    split = "test" if answer.split == HELD_OUT else answer.split
    return dataset_title(study.selection, answer.dataset, split)


def arms_table(study: Study) -> Table:
    answers, rows = reported(study), list[Row]()
    titles = [tested_title(study, answer) for answer in answers]
    metrics = distinct(score_title(answer.treatment.metric) for answer in answers)
    for title, answer in zip(titles, answers, strict=True):
        first, *others = _rows(answer, metrics[0] if len(metrics) == 1 else "Score")
        if len(answers) > 1:
            first = {"Dataset": f"{title}: {metric_name(answer.treatment.metric)}", **first}
        rows += [first, *others]
    notes = [_NOTE]
    if any(len(answer.treatment.scores(answer.split)) > 1 for answer in answers):
        notes.append(_SPREAD)
    if any(isinstance(a, QuickAnswer) and a.contrasts.is_converted for a in answers):
        notes.append(_ESTIMATED)
    notes = [" ".join(notes), *data_notes(study.selection, (a.dataset for a in answers))]
    if len(answers) == 1:
        metric = metric_name(answers[0].treatment.metric)
        caption = f"Syntax on {titles[0]}, by {metric}. {lead(answers[0])}"
        return Table("arms", caption, rows, [*notes, *answers[0].flaws.values()], ("tex",))
    for title, answer in zip(titles, answers, strict=True):
        notes += [f"{title}: {flaw}" for flaw in answer.flaws.values()]
    return Table("arms", "Scores with and without syntax.", rows, notes, ("tex",))


def _rows(answer: Answer, score: str) -> Iterator[Row]:
    floors = [(floor.title, floor, _gain(answer, floor)) for floor in answer.floors]
    own = _quick_arms(answer) if isinstance(answer, QuickAnswer) else _network_arms(answer)
    for name, system, gain in [*floors, *own]:
        if system:
            margin = answer.margin if system is answer.flat else 0
            cell = Number.of(gain, f"+.{decimals(gain, margin)}f") if gain else None
            yield {"Model": name, score: score_cell(system, answer.split), "Gain": cell}


def _quick_arms(answer: QuickAnswer) -> list[Arm]:
    return [
        ("Kernel, no parser", answer.twin, answer.against_flat),
        ("Kernel, tags", answer.tagged, answer.contrasts.trees.points),
        ("Kernel, tags and made-up trees", answer.control, answer.against_control),
        ("Kernel, tags and parsed trees", answer.treatment, None),
    ]


def _network_arms(answer: Answer) -> list[Arm]:
    model = answer.treatment.title
    rivals = [
        (answer.plain.title if answer.plain else "", answer.plain),
        (f"{model}, no trees and no tags", answer.untagged),
        (f"{model}, no trees", answer.twin),
        (f"{model}, made-up trees", answer.control),
    ]
    arms = [(name, rival, _gain(answer, rival)) for name, rival in rivals if rival]
    return [*arms, (f"{model}, parsed trees", answer.treatment, None)]


def _gain(answer: Answer, rival: System) -> Gain:
    return answer.sample.gain(answer.treatment, rival, capped=True)

"""The tables of gains: those that decide the answers, and the exploratory ones."""

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Comparison, Study
from treewise.analysis.significance import ALPHA, MIN_SEEDS
from treewise.corpus import metrics
from treewise.reporting.cautions import cautions
from treewise.reporting.labels import SCORE_TITLES, dataset_title
from treewise.reporting.table import Number, Row, Table
from treewise.reporting.tables.notes import data_notes
from treewise.reporting.verdict import answer_title

_ANSWER_NOTES = (
    "The flat twin is the treatment without edges. The control has trees that ignore the words, "
    "but are as local as real ones. Gains are in points, with 95% intervals.",
    "helps: both intervals lie above zero. hurts: that against the flat twin lies below zero. "
    "no-meaningful-effect: neither, and one lies below the margin. undecided: none of these, or "
    f"fewer than {MIN_SEEDS} seeds.",
    "Detectable is the smallest gain that each contrast would find at 80% power. The floor is the "
    "best baseline without a neural network. It and what the tags add change no answer.",
)
_COMPARISON_NOTES = (
    "These comparisons are exploratory, and change no answer. The gain is the first system's score "
    "less the second's. Its 95% interval covers the choice of test groups and of seeds.",
    "The p-values are two-sided and corrected by Holm's method for all the exploratory comparisons "
    "of models on that dataset, or all those of averagings. Intervals are not corrected.",
)


def answers_table(study: Study) -> Table:
    answers = [answer for answer in study.answers if answer.against_flat]
    notes = [*_ANSWER_NOTES, *data_notes(study.selection, (answer.dataset for answer in answers))]
    for answer in filter(cautions, answers):
        notes.append(f"{answer_title(study, answer)}: {' '.join(cautions(answer))}")
    return Table("answers", "Does syntax help?", [_answer_row(study, a) for a in answers], notes)


def _answer_row(study: Study, answer: Answer) -> Row:
    return {
        "Dataset": dataset_title(study.selection, answer.dataset, answer.split),
        "Treatment": answer.treatment.title,
        "Primary": "yes" if answer.primary else "no",
        "Answer": answer.answer,
        "Metric": SCORE_TITLES[metrics.headline(answer.treatment.metric)],
        "Seeds": answer.seeds,
        "Score": Number(answer.treatment.mean_score(answer.split)),
        "Against flat twin": Number.of(answer.against_flat),
        "Against control": Number.of(answer.against_control),
        "Tags add": Number.of(answer.tags),
        "Floor": Number(answer.floor.mean_score(answer.split)) if answer.floor else None,
        "Margin": Number(answer.margin, "g"),
        "Detectable": None if answer.detectable is None else Number(answer.detectable),
    }


def comparisons_table(study: Study) -> Table:
    """Only as Markdown: comparisons.csv has these numbers, and the declared ones too."""
    rows = [_comparison_row(study, found) for found in study.comparisons if not found.declared]
    notes = [*_COMPARISON_NOTES, *data_notes(study.selection, study.datasets)]
    return Table("comparisons", "Exploratory comparisons", rows, notes, ("md",))


def _comparison_row(study: Study, found: Comparison) -> Row:
    gain, reading = found.gain, "not significant"
    if found.p_corrected < ALPHA:
        reading = "better" if gain.value > 0 else "worse"
    if gain.seeds < MIN_SEEDS:
        reading += "; seed variance not covered" if gain.seeds == 1 else "; too few seeds"
    return {
        "Dataset": dataset_title(study.selection, found.treatment.dataset, found.split),
        "Comparison": found.kind,
        "System": found.titles[0],
        "Against": found.titles[1],
        "Seeds": gain.seeds,
        "Gain": Number.of(gain, "+.2f"),
        "Corrected p": Number(found.p_corrected, ".2g"),
        "Reading": reading,
    }

"""The answers, with the two contrasts that decide each."""

from collections.abc import Iterator, Sequence

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Study
from treewise.analysis.significance import MIN_SEEDS, Estimate
from treewise.analysis.systems import System
from treewise.corpus import metrics
from treewise.reporting.labels import SCORE_TITLES, dataset_title
from treewise.reporting.table import Number, Row, Table
from treewise.reporting.tables.notes import data_notes
from treewise.reporting.verdict import answer_title, remarks

_NOTES = (
    "The flat twin is the treatment without edges. The control has trees that ignore the words, "
    "but are as local as real ones. Gains are in points, with 95% intervals.",
    "helps: both intervals lie above zero. hurts: that against the flat twin lies below zero. "
    "no-meaningful-effect: neither, and one lies below the margin. undecided: none of these, or "
    f"fewer than {MIN_SEEDS} seeds.",
    "Detectable is the smallest gain that each contrast would find at 80% power. The floor is the "
    "best baseline without a neural network. It and what the tags add change no answer.",
)


def answer_tables(study: Study, datasets: Sequence[str]) -> Iterator[Table]:
    if answers := [a for a in study.answers if a.dataset in datasets and a.against_flat]:
        notes = [*_NOTES, *data_notes(study.selection, (answer.dataset for answer in answers))]
        notes += [
            f"{answer_title(study, answer)}: {' '.join(said)}"
            for answer in answers
            if (said := remarks(answer))
        ]
        yield Table("answers", "Does syntax help?", [_row(study, a) for a in answers], notes)


def _row(study: Study, answer: Answer) -> Row:
    def score(system: System | None) -> Number | None:
        return Number(system.mean_score(answer.split)) if system else None

    def gain(found: Estimate | None) -> Number | None:
        return Number(found.value, "+.1f", interval=found.interval) if found else None

    return {
        "Dataset": dataset_title(study.selection, answer.dataset, answer.split),
        "Treatment": answer.treatment.title,
        "Primary": "yes" if answer.primary else "no",
        "Answer": answer.answer,
        "Metric": SCORE_TITLES[metrics.headline(answer.treatment.metric)],
        "Seeds": answer.seeds,
        "Score": score(answer.treatment),
        "Against flat twin": gain(answer.against_flat),
        "Against control": gain(answer.against_control),
        "Tags add": gain(answer.tags),
        "Floor": score(answer.floor),
        "Margin": Number(answer.margin, "g"),
        "Detectable": None if answer.detectable is None else Number(answer.detectable),
    }

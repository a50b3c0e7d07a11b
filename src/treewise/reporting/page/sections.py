"""What the page says of each dataset."""

from dataclasses import dataclass, replace

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Study
from treewise.analysis.treatment import parsed_examples
from treewise.analysis.variations import by_train_size
from treewise.reporting.cautions import cautions
from treewise.reporting.labels import data_kind, data_note, dataset_title
from treewise.reporting.page import panels
from treewise.reporting.page.cards import PAGE_WORDS, Gallery, gallery
from treewise.reporting.page.panels import Panel
from treewise.reporting.verdict import sentences, shown

_OUTCOMES = {
    "helps": "Helps",
    "hurts": "Hurts",
    "no-meaningful-effect": "No meaningful effect",
    "undecided": "Undecided",
}


@dataclass(frozen=True)
class Summary:
    """An answer as a row of a table."""

    dataset: str
    model: str
    outcome: str
    outcome_title: str
    gains: list[str]  # over the flat twin and the control; empty without them
    cautions: list[str]


@dataclass(frozen=True)
class Section:
    summary: Summary
    is_synthetic: bool
    data_note: str
    language: str
    sentences: list[str]  # without the cautions
    deciding: list[Panel]
    tree_quality: list[Panel]
    sizes: list[Panel]
    breakdowns: list[Panel]
    gallery: Gallery | None
    others: list[Summary]  # of further treatments


def sections_of(study: Study) -> list[Section]:
    """One for each primary answer, real data first."""
    primary = [answer for answer in study.answers if answer.primary]
    words = PAGE_WORDS // max(sum(bool(answer.against_flat) for answer in primary), 1)
    found = [_section(study, answer, words) for answer in primary]
    return sorted(found, key=lambda section: section.is_synthetic)


def _section(study: Study, answer: Answer, words: int) -> Section:
    datasets, summary = study.selection.datasets, _summary(study, answer)
    data, shown_elsewhere = datasets[answer.dataset], [answer, *by_train_size(study, answer)]
    section = Section(
        summary=summary,
        is_synthetic=data_kind(data) == "synthetic",
        data_note=data_note(study.selection, answer.dataset),
        language=data.settings.language,
        sentences=[line for line in sentences(study, answer) if line not in summary.cautions],
        deciding=[*panels.deciding(study, answer)],
        tree_quality=[],
        sizes=[],
        breakdowns=[],
        gallery=None,
        others=[
            _summary(study, other)
            for other in study.answers
            if datasets[other.dataset].name == data.name
            and other.against_flat
            and other not in shown_elsewhere
        ],
    )
    if not answer.against_flat:
        return section
    examples = parsed_examples(study, answer)
    return replace(
        section,
        tree_quality=[*panels.tree_quality(study, answer)],
        sizes=[*panels.training_sizes(study, answer)],
        breakdowns=[*panels.breakdowns(study, answer, examples)],
        gallery=gallery(answer, examples, words) if examples else None,
    )


def _summary(study: Study, answer: Answer) -> Summary:
    return Summary(
        dataset=dataset_title(study.selection, answer.dataset, answer.split),
        model=answer.treatment.title,
        outcome=answer.answer,
        outcome_title=_OUTCOMES[answer.answer],
        gains=[shown(gain) for gain in (answer.against_flat, answer.against_control) if gain],
        cautions=cautions(answer),
    )

"""results/index.html: the one page to read. It works offline."""

from base64 import b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from treewise.analysis.answers import Answer
from treewise.analysis.comparisons import Study
from treewise.analysis.treatment import parsed_examples
from treewise.analysis.variations import by_train_size
from treewise.common.files import atomic_file
from treewise.reporting.diagrams import templates
from treewise.reporting.labels import data_note, dataset_title, gap_note
from treewise.reporting.page import panels
from treewise.reporting.page.examples import PAGE_WORDS, Gallery, gallery
from treewise.reporting.page.panels import Panel
from treewise.reporting.tables.scores import real_first, scores_table
from treewise.reporting.verdict import sentences
from treewise.reporting.wording import shown


@dataclass
class Section:
    """What the page says of one dataset."""

    answer: Answer
    data_note: str
    language: str
    sentences: list[str]
    others: list[Answer]  # of further treatments
    deciding: list[Panel]
    variations: list[Panel] = field(default_factory=list)
    breakdowns: list[Panel] = field(default_factory=list)
    gallery: Gallery | None = None


def write_page(study: Study, path: Path) -> None:
    primary = [a for key in real_first(study) for a in study.answers if a.dataset == key]
    primary = [answer for answer in primary if answer.primary]
    words = PAGE_WORDS // max(sum(bool(answer.against_flat) for answer in primary), 1)
    pages = templates(__name__)
    pages.globals.update(
        shown=shown,
        title=lambda answer: dataset_title(study.selection, answer.dataset, answer.split),
    )
    script = pages.get_template("filters.js").render()
    html = pages.get_template("index.html.jinja").render(
        sections=[_section(study, answer, words) for answer in primary],
        scores=scores_table(study),
        gaps=[gap_note(gap) for gap in study.selection.gaps],
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),  # no other may run
    )
    with atomic_file(path) as partial:
        partial.write_bytes(html.encode(errors="backslashreplace"))


def _section(study: Study, answer: Answer, words: int) -> Section:
    datasets = study.selection.datasets
    data, charted = datasets[answer.dataset], [answer, *by_train_size(study, answer).values()]
    same_data = (other for other in study.answers if datasets[other.dataset].name == data.name)
    section = Section(
        answer=answer,
        data_note=data_note(study.selection, answer.dataset),
        language=data.settings.language,
        sentences=sentences(answer),
        others=[other for other in same_data if other.against_flat and other not in charted],
        deciding=[*panels.deciding(study, answer)],
    )
    if answer.against_flat:
        examples = parsed_examples(study, answer)
        section.variations = [*panels.variations(study, answer)]
        section.breakdowns = [*panels.breakdowns(study, answer, examples)]
        section.gallery = gallery(answer, examples, words) if examples else None
    return section

"""Scores as in the SCH paper's Tables 3 to 6 and the HTNN poster's two, with theirs beside ours."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from treewise.analysis.comparisons import Study
from treewise.analysis.systems import System, system_title
from treewise.config.selection import DEFAULT_VARIANT
from treewise.corpus import metrics
from treewise.papers.quoted import SCH_TABLES, Quoted, Scores, quoted_beside
from treewise.reporting.labels import SCORE_TITLES, dataset_title
from treewise.reporting.table import Number, Row, Table, distinct
from treewise.reporting.tables.notes import score_notes
from treewise.reporting.tables.scores import sch_gain, score_cell

_FORMATS = ("md", "csv", "tex")
_SENTENCE_TITLES = {
    "document": "Document classification (as the SCH paper's Table 5)",
    "pair": "Paraphrase identification (as the SCH paper's Table 6)",
}
_SENTENCE_SCORES = ("precision", "recall", "accuracy", "f1", "matthews")
_PROBES = ("entity", "role", "coref")
_PROTOCOL = (
    "F1-const counts only instances whose spans are nodes of the tree. F1-all counts the rest as "
    "misses, except for a probe that reads no tree."
)
_TILED = "F1-tiled, which the poster lacks, builds those spans from the nodes that tile them."


def score_tables(study: Study, systems: Sequence[System]) -> Iterator[Table]:
    """Of the variants on which claims are tested. The table of scores has all the others."""
    datasets = study.selection.datasets
    shown = [
        system
        for system in systems
        if system.variant in (DEFAULT_VARIANT, *datasets[system.dataset].claimed_variants)
    ]
    for name in distinct(system.dataset for system in shown if system.task == "relation"):
        number = f"Table {SCH_TABLES[name]}" if name in SCH_TABLES else "Tables 3 and 4"
        own = [system for system in shown if system.dataset == name]
        title = f"Relations (as the SCH paper's {number})"
        yield _sentence_table(study, own, f"relation-{name}", title)
    for task, title in _SENTENCE_TITLES.items():
        yield _sentence_table(study, [s for s in shown if s.task == task], task, title)
    spans = [system for system in shown if system.metric == "span-f1"]
    yield _probing_table(study, [s for task in _PROBES for s in spans if s.task == task])
    srl = [system for system in spans if system.task == "srl"]
    rows = _side_by_side(study, srl, ("f1_const", "f1_all"))
    title = "Semantic role labelling (as the HTNN poster's second table)"
    yield Table("srl", title, rows, [_PROTOCOL, *_notes(study, srl)], _FORMATS)


def _test_sets(
    study: Study, systems: Sequence[System]
) -> Iterator[tuple[str, str, list[System], Quoted | None]]:
    """Each one's title, split and systems, and the paper's figures if it is the paper's."""
    for dataset in distinct(system.dataset for system in systems):
        own = [system for system in systems if system.dataset == dataset]
        for split in own[0].shown_splits:
            quoted = quoted_beside(study.selection.datasets[dataset], split)
            yield dataset_title(study.selection, dataset, split), split, own, quoted


def _notes(study: Study, systems: Sequence[System]) -> list[str]:
    notes = score_notes(study.selection, systems)
    for *_, quoted in _test_sets(study, systems):
        if quoted:
            notes += [f"Quoted figures are from {quoted.source}, not measured here.", *quoted.notes]
    return distinct(notes)


def _sentence_table(study: Study, systems: Sequence[System], name: str, title: str) -> Table:
    """A row for each system. The paper's figures always have columns of their own."""
    rows: list[Row] = []
    for dataset, split, own, quoted in _test_sets(study, systems):
        found: dict[str, Row] = {
            system.title: {
                "Seeds": len(system.records),
                **{SCORE_TITLES[s]: score_cell(system, split, s) for s in _SENTENCE_SCORES},
                "SCH gain": sch_gain(study, system, split),
            }
            for system in own
        }
        if quoted:
            _add_quoted(found, quoted, metrics.headline(own[0].metric))
        rows += [{"Dataset": dataset, "Model": model} | row for model, row in found.items()]
    notes = _notes(study, systems)
    if any(row.get("Accuracy") and row.get("F1") for row in rows):
        notes.append("The F1 beside an accuracy is that of the positive class.")
    return Table(name, title, rows, notes, _FORMATS)


def _add_quoted(rows: dict[str, Row], quoted: Quoted, headline: str) -> None:
    def cells(scores: Scores) -> Row:
        return {f"Quoted {SCORE_TITLES[name]}": Number(value) for name, value in scores.items()}

    for (model, loss), scores in quoted.systems.items():
        title = system_title(model, loss)
        row = rows[title] if title in rows else rows.setdefault(f"{title} (not run)", {})
        row |= cells(scores)
        if loss == "sch" and headline in scores:
            gain = scores[headline] - quoted.systems[model, "ce"][headline]
            row["Quoted SCH gain"] = Number(gain, "+.1f")
    rows |= {f"{work}, quoted": cells(scores) for work, scores in quoted.prior_work.items()}


def _side_by_side(study: Study, systems: Sequence[System], names: Sequence[str]) -> list[Row]:
    """The poster's layout: a row for each model, and columns for each test set."""
    ours: dict[str, Row] = {}
    theirs: dict[str, Row] = {}
    for dataset, split, own, quoted in _test_sets(study, systems):
        for system in own:
            row = ours.setdefault(system.title, {})
            row[f"{dataset}\nSeeds"] = len(system.records)
            row |= {f"{dataset}\n{SCORE_TITLES[n]}": score_cell(system, split, n) for n in names}
        if quoted:
            models = {system_title(*name): scores for name, scores in quoted.systems.items()}
            for title, scores in (models | quoted.prior_work).items():
                row = theirs.setdefault(f"{title}, quoted", {})
                for name, value in scores.items():
                    row[f"{dataset}\n{SCORE_TITLES[name]}"] = Number(value, ".2f")
    return [{"Model": model} | row for model, row in (ours | theirs).items()]


def _probing_table(study: Study, systems: Sequence[System]) -> Table:
    names = ("f1_const", "f1_all", "f1_tiled")
    rows, notes = _side_by_side(study, systems, names), [_PROTOCOL, _TILED, *_notes(study, systems)]
    if tuple(own[0].task for _, _, own, _ in _test_sets(study, systems)) == _PROBES:
        notes.append("AVG is the mean of the row's three figures.")
        for row in rows:
            for title in map(SCORE_TITLES.__getitem__, names):
                cells = [cell for column, cell in row.items() if column.endswith(title)]
                values = [cell.value for cell in cells if isinstance(cell, Number)]
                if len(values) == len(_PROBES):
                    row[f"AVG\n{title}"] = Number(fmean(values), ".2f")
    return Table("probing", "Probing (as the HTNN poster's first table)", rows, notes, _FORMATS)

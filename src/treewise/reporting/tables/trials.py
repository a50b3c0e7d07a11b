"""What each search found on dev. No test score is shown, so that nobody can choose by one."""

from collections.abc import Iterator
from statistics import fmean

from treewise.analysis.comparisons import Study
from treewise.analysis.systems import System
from treewise.reporting.labels import dataset_title
from treewise.reporting.table import Number, Row, Table
from treewise.reporting.tables.notes import data_notes, setting_text

_NOTE = (
    "The dev score is the mean over all the runs with that value, whatever their seed and their "
    "other searched settings."
)


def trials_table(study: Study) -> Table:
    winners = [system for system in study.systems if system.search]
    rows = [row for winner in winners for row in _rows(study, winner)]
    notes = [_NOTE, *data_notes(study.selection, (winner.dataset for winner in winners))]
    return Table("trials", "Trials on dev", rows, notes)


def _rows(study: Study, winner: System) -> Iterator[Row]:
    for key in winner.searched:
        by_value: dict[str, list[float]] = {}
        for tried in winner.search:
            by_value.setdefault(setting_text(tried.searched[key]), []).extend(tried.scores("dev"))
        for value, scores in by_value.items():
            yield {
                "Dataset": dataset_title(study.selection, winner.dataset),
                "Model": winner.title,
                "Setting": key,
                "Value": value,
                "Runs": len(scores),
                "Dev score": Number(fmean(scores)),
            }

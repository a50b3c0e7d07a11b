"""Writes the reference: its runs, the tables and figures made of them, and what is not yet run."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from treewise import papers
from treewise.analysis.comparisons import Study
from treewise.analysis.systems import System, system_title
from treewise.common.errors import TreewiseError
from treewise.common.files import atomic_folder, write_text
from treewise.config.selection import DEFAULT_VARIANT, SelectedRun, Selection
from treewise.papers.figures import drawings as papers_drawings
from treewise.reporting.figures import drawings, write_figures
from treewise.reporting.labels import dataset_title
from treewise.reporting.reference.store import Store, publishable
from treewise.reporting.render import to_markdown
from treewise.reporting.safe_csv import write_csv
from treewise.reporting.table import Row, Table, distinct
from treewise.reporting.tables import write_tables
from treewise.reporting.tables.headline import headline_table
from treewise.reporting.tables.records import results_frame
from treewise.reporting.verdict import in_full

# None quotes a corpus, whose terms may forbid it.
_FIGURES = ("answers", "curves", "tree-quality", "margins", "path-saliency")
_KEPT = ("*.md", "*.png", "comparisons.csv", "curves.csv", "claims.csv", "verdict.*")


def write_reference(selection: Selection, features: Mapping[str, str], reference: Path) -> None:
    """Tables are made of the published form of every run, so anyone can make them again."""
    runs = publishable(selection, reference)
    if not runs:
        raise TreewiseError(
            f"no run of the suite {selection.suite} is finished", "Train some first."
        )
    with atomic_folder(reference) as folder, TemporaryDirectory() as scratch:
        store = Store(selection, reference, folder)
        store.fill()
        restored = store.restored(runs, features, Path(scratch))
        datasets = {run.dataset: selection.datasets[run.dataset] for run in runs}
        shown = selection.model_copy(update={"runs": restored, "datasets": datasets})
        _present(shown, Path(scratch), folder)
        write_text(folder / "unfinished.md", to_markdown(_unfinished(selection, runs)))


def _present(selection: Selection, scratch: Path, folder: Path) -> None:
    study = Study(selection)
    write_tables(study, scratch / "tables", scratch)
    papers.write_tables(study, scratch / "tables")
    wanted = [one for one in (*drawings(study), *papers_drawings(study)) if one.name in _FIGURES]
    write_figures(study, wanted, scratch / "figures")
    for path in (path for kept in _KEPT for path in scratch.glob(f"*/{kept}")):
        shutil.copy(path, folder)
    if first := next((a for a in study.answers if a.primary and a.against_flat), None):
        write_text(folder / "first-answer.txt", in_full(study, first))
    results = results_frame(study, scratch)
    # This file goes into git, and each run.json has the scores under the other averagings.
    leading = {Path(run.folder): run.averaging for run in selection.runs}
    averagings = results["run"].map(lambda run: leading[scratch / run])
    write_csv(folder / "results.csv", results[results["averaging"] == averagings])
    write_text(folder / "headline.md", to_markdown(headline_table(study, _headliners(study))))


def _headliners(study: Study) -> list[System]:
    """The rows on which claims are tested, of the first of the papers' datasets."""
    datasets = study.selection.datasets
    name = min(datasets, key=lambda name: not datasets[name].settings.paper)
    claimed = (DEFAULT_VARIANT, *datasets[name].claimed_variants)
    systems = study.systems_of(name)
    return [system for system in systems if system.variant in claimed] or systems


def _unfinished(selection: Selection, finished: list[SelectedRun]) -> Table:
    rows: list[Row] = []
    for name in selection.datasets:
        planned = [run for run in selection.runs if run.dataset == name]
        if left := [run for run in planned if run not in finished]:
            titles = distinct(system_title(run.model, run.loss, run.variant) for run in left)
            rows.append(
                {
                    "Dataset": dataset_title(selection, name),
                    "Runs left": len(left),
                    "Of": len(planned),
                    "Models with runs left": "all" if left == planned else ", ".join(titles),
                }
            )
    note = f"Finished: {len(finished)} of the {len(selection.runs)} runs of the suite."
    return Table("unfinished", "Not yet run", rows, [note])

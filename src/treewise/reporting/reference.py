"""The published results: the runs of a suite that are finished, and a list of those that are not.

A page shows one of these files between `<!-- reference: NAME -->` and `<!-- end -->`.
"""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from treewise.analysis.comparisons import Study
from treewise.analysis.systems import system_title
from treewise.config.selection import SelectedRun, Selection
from treewise.errors import TreewiseError
from treewise.files import write_text
from treewise.reporting.claims.table import claims_table
from treewise.reporting.figures import write_figures
from treewise.reporting.labels import dataset_title
from treewise.reporting.render import to_markdown
from treewise.reporting.results import Results
from treewise.reporting.table import Row, Table, distinct
from treewise.reporting.tables import write_tables
from treewise.reporting.tables.summaries import headline_table
from treewise.training.record import RECORD_FILE

_KEPT = (
    *("*.md", "results.csv", "comparisons.csv", "curves.csv", "claims.csv", "verdict.txt"),
    *("gains.png", "curves--*.png", "margins--*.png", "path-saliency--*.png"),
)
_EXCERPT = re.compile(r"(<!-- reference: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def write_reference(selection: Selection, folder: Path) -> None:
    runs = [run for run in selection.runs if Path(run.folder, RECORD_FILE).exists()]
    if not runs:
        raise TreewiseError(
            f"no run of the suite {selection.suite} is finished", "Train some first."
        )
    datasets = {run.dataset: selection.datasets[run.dataset] for run in runs}
    finished = selection.model_copy(update={"runs": runs, "datasets": datasets})
    with TemporaryDirectory() as scratch:
        write_figures(finished, Path(scratch, "figures"))
        write_tables(finished, Path(scratch, "tables"))
        for path in (path for kept in _KEPT for path in Path(scratch).glob(f"*/{kept}")):
            if path.name != "README.md":  # it links to formats that are not kept
                shutil.copy(path, folder)
    study = Study(finished)
    results, claims = Results(study), claims_table(study)
    for table in (
        headline_table(results, list(datasets)[:1]),
        replace(headline_table(results, list(datasets)), name="scores"),
        replace(claims, name="claims-tested", rows=[row for row in claims.rows if row["Ours"]]),
        _unfinished(selection, runs),
    ):
        write_text(folder / f"{table.name}.md", to_markdown(table))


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


def with_excerpts(page: str, folder: Path) -> str:
    """The page, with each marked place filled from the file that it names."""

    def filled(place: re.Match[str]) -> str:
        opening, name, closing = place.groups()
        path = folder / name
        if not path.exists():
            return f"{opening}\nNo finished run gives `{name}`.\n\n{closing}"
        text = path.read_text(encoding="utf-8")
        shown = text.partition("\n\n")[2] if path.suffix == ".md" else f"```text\n{text}```\n"
        return f"{opening}\n{shown}\n{closing}"

    return _EXCERPT.sub(filled, page)

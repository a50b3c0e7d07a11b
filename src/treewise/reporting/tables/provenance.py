"""Which code, data and hardware the runs came from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from treewise.analysis.systems import System
from treewise.reporting.labels import dataset_title
from treewise.reporting.results import Results
from treewise.reporting.table import Number, Row, Table
from treewise.training.record import RunRecord

_DIGITS = 12


def provenance_tables(results: Results, systems: Sequence[System]) -> Iterator[Table]:
    groups: dict[tuple[str, str, str, str], list[RunRecord]] = defaultdict(list)
    for system in systems:
        for tried in system.search or [system]:
            for run in tried.records.values():
                examples = run.checksums.get("examples", "")
                groups[system.dataset, examples, run.commit, run.hardware].append(run)
    rows: list[Row] = [
        {
            "Dataset": dataset_title(results.selection, dataset),
            "Examples' SHA-256": examples[:_DIGITS],
            "Commit": commit or "unknown",
            "Hardware": hardware,
            "Runs": len(runs),
            "Minutes": Number(sum(run.seconds for run in runs) / 60),
        }
        for (dataset, examples, commit, hardware), runs in groups.items()
    ]
    notes = [
        f"The suite is {results.selection.suite}; these tables were written by treewise "
        f"{version('treewise')}.",
        "Commit is that of the code when a run was trained. Minutes is the sum of the runs' own "
        "times. Each run's run.json, in the folder that results.csv names, has all its settings "
        "and its checksums in full.",
    ]
    if rows:
        yield Table("provenance", "Provenance", rows, notes)

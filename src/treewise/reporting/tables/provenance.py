"""Which code, data and hardware the runs came from."""

from collections import defaultdict
from importlib.metadata import version

from treewise.analysis.comparisons import Study
from treewise.reporting.labels import dataset_title
from treewise.reporting.table import Number, Row, Table


def provenance_table(study: Study) -> Table:
    seconds = defaultdict(list)
    for system in study.systems:
        for tried in system.search or [system]:
            for run in tried.records.values():
                examples = run.checksums.get("examples", "")
                seconds[system.dataset, examples, run.commit, run.hardware].append(run.seconds)
    rows: list[Row] = [
        {
            "Dataset": dataset_title(study.selection, dataset),
            "Examples' SHA-256": examples[:12],
            "Commit": commit or "unknown",
            "Hardware": hardware,
            "Runs": len(times),
            "Minutes": Number(sum(times) / 60),
        }
        for (dataset, examples, commit, hardware), times in seconds.items()
    ]
    notes = [
        f"The suite is {study.selection.suite}; these tables were written by treewise "
        f"{version('treewise')}.",
        "Commit is that of the code when a run was trained. Minutes is the sum of the runs' own "
        "times. Each run's run.json has all its settings, and its checksums in full.",
    ]
    return Table("provenance", "Provenance", rows, notes, ("md",))

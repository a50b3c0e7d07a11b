"""The steps that present a suite's runs."""

from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.config.data import Hosts
from treewise.config.selection import Selection
from treewise.pipeline.suite import PAGE, REFERENCE, stamp
from treewise.pipeline.tracked import track_figures, track_missing
from treewise.steps import report
from treewise.steps.reference import publish
from treewise.tracking import Tracker


def tables(output: Path, selection: Selection, tracking_uri: str | None) -> None:
    report.tables(selection, output, output.with_name(Path(PAGE).name))
    stamp(output, output.name, selection)
    track_missing(Tracker(tracking_uri), selection)


def figures(output: Path, selection: Selection, tracking_uri: str | None) -> None:
    report.figures(selection, output)
    identity = stamp(output, output.name, selection)
    track_figures(Tracker(tracking_uri), selection, output, identity)


def track(selection: Selection, tracking_uri: str | None) -> None:
    tracker = Tracker(tracking_uri)
    track_missing(tracker, selection)
    if tracker.failed:
        raise TreewiseError("not all runs reached MLflow", "Check tracking.uri, and try again.")


def reference(selection: Selection, mirrors: list[str], hosts: Hosts) -> None:
    runs = [run for run in selection.runs if Path(run.folder, "finished").exists()]
    finished = selection.model_copy(update={"runs": runs})
    publish(REFERENCE, finished, mirrors, hosts, Path(".treewise/reference"))

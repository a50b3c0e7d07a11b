"""The steps that present a suite's runs."""

from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.common.files import write_text
from treewise.config.selection import Selection
from treewise.pipeline.suite import PAGE, REFERENCE, stamp
from treewise.pipeline.tracked import track_figures, track_missing
from treewise.reporting.reference.excerpts import with_excerpts
from treewise.reporting.reference.writing import write_reference
from treewise.steps import report
from treewise.tracking import Tracker

PAGES = (Path("README.md"), Path("docs/results.md"))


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


def reference(selection: Selection, parses: dict[str, str]) -> None:
    if selection.suite != "open":
        raise TreewiseError("the reference is the open suite's", "Add --config suite=open.")
    write_reference(selection, parses, REFERENCE)
    for page in filter(Path.exists, PAGES):
        write_text(page, with_excerpts(page.read_text(encoding="utf-8"), REFERENCE))

"""The jobs that present a suite's runs."""

from pathlib import Path

from treewise.errors import TreewiseError
from treewise.files import atomic_folder
from treewise.pipeline.jobs import FiguresJob, TablesJob, TrackJob
from treewise.pipeline.stamps import stamp
from treewise.pipeline.tracked import track_figures, track_missing
from treewise.reporting.tables import write_tables
from treewise.tracking import Tracker


def tables(job: TablesJob) -> None:
    with atomic_folder(Path(job.output)) as folder:
        write_tables(job.selection, folder)
        stamp(folder, job.identity)
    track_missing(Tracker(job.tracking_uri), job.selection)


def figures(job: FiguresJob) -> None:
    from treewise.reporting.figures import write_figures

    with atomic_folder(Path(job.output)) as folder:
        write_figures(job.selection, folder)
        stamp(folder, job.identity)
    track_figures(Tracker(job.tracking_uri), job.selection, Path(job.output), job.identity)


def track(job: TrackJob) -> None:
    tracker = Tracker(job.tracking_uri)
    track_missing(tracker, job.selection)
    if tracker.failed:
        raise TreewiseError("not all runs reached MLflow", "Check tracking.uri, and try again.")

"""The jobs that present a suite's runs."""

import shutil
from pathlib import Path

from treewise.errors import TreewiseError
from treewise.files import atomic_folder, write_text
from treewise.pipeline.jobs import REFERENCE, FiguresJob, ReferenceJob, TablesJob, TrackJob
from treewise.pipeline.stamps import stamp
from treewise.pipeline.tracked import track_figures, track_missing
from treewise.reporting.figures import write_figures
from treewise.reporting.reference.excerpts import with_excerpts
from treewise.reporting.reference.writing import write_reference
from treewise.reporting.tables import write_tables
from treewise.tracking import Tracker

PAGES = (Path("README.md"), Path("docs/results.md"))


def tables(job: TablesJob) -> None:
    with atomic_folder(Path(job.output)) as folder:
        write_tables(job.selection, folder)
        stamp(folder, job.identity)
    track_missing(Tracker(job.tracking_uri), job.selection)


def figures(job: FiguresJob) -> None:
    with atomic_folder(Path(job.output)) as folder:
        write_figures(job.selection, folder)
        (plots := folder / "dvc-plots").mkdir()  # DVC wants a folder with nothing but images
        for image in folder.glob("*.png"):
            shutil.copy(image, plots)
        stamp(folder, job.identity)
    track_figures(Tracker(job.tracking_uri), job.selection, Path(job.output), job.identity)


def track(job: TrackJob) -> None:
    tracker = Tracker(job.tracking_uri)
    track_missing(tracker, job.selection)
    if tracker.failed:
        raise TreewiseError("not all runs reached MLflow", "Check tracking.uri, and try again.")


def reference(job: ReferenceJob) -> None:
    if job.selection.suite != "open":
        raise TreewiseError("the reference is the open suite's", "Add --config suite=open.")
    write_reference(job.selection, job.features, REFERENCE)
    for page in filter(Path.exists, PAGES):
        write_text(page, with_excerpts(page.read_text(encoding="utf-8"), REFERENCE))

"""How runs appear in MLflow. A run's folder is the record, and MLflow only a view of it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from treewise.common import provenance
from treewise.common.files import file_sha256, files_sha256
from treewise.config.arms import Wanted
from treewise.config.data import Dataset
from treewise.config.selection import DEFAULT_VARIANT, Selection
from treewise.steps.tracker import FIGURES, Tracker
from treewise.training.progress import Progress
from treewise.training.record import RECORD_FILE, RunRecord

# Starting MLflow takes seconds, so a shorter run is logged with the tables.
_SECONDS_WORTH_WATCHING = 30


@contextmanager
def live_curve(
    uri: str | None, run: RunRecord, wanted: Wanted
) -> Iterator[Callable[[Progress], None]]:
    """A function that shows the epochs so far. The scores follow with the tables."""
    tracker, tracked = Tracker(uri), None
    if tracker.is_local and "SLURM_JOB_ID" in os.environ:
        tracker = Tracker(None)  # SQLite's lock does not span machines

    def show(progress: Progress) -> None:
        nonlocal tracked
        if sum(row["seconds"] for row in progress.curve) >= _SECONDS_WORTH_WATCHING:
            tracked = tracked or _start(tracker, run, wanted.definition, wanted.variant)
            tracker.log_curve(tracked, progress.curve)

    try:
        yield show
    except BaseException as error:
        tracker.finish(tracked, {}, "FAILED" if isinstance(error, Exception) else "KILLED")
        raise


def track_runs(selection: Selection, uri: str | None) -> bool:
    """Log what MLflow lacks, and say whether that worked.

    Of the runs of a search, only the winner shows its test scores.
    """
    from treewise.analysis.systems import chosen_systems

    tracker = Tracker(uri)
    if not tracker.uri:
        return True
    winners = {folder for system in chosen_systems(selection) for folder in system.folders.values()}
    for run in selection.runs:
        record, won = RunRecord.load(Path(run.folder)), Path(run.folder) in winners
        version = file_sha256(Path(run.folder, RECORD_FILE))
        if not tracker.is_complete(record.dataset, record.identity, version) or (
            won and run.searched
        ):
            tracked = _start(tracker, record, selection.datasets[run.dataset].settings, run.variant)
            tracker.log_curve(tracked, record.curve)
            tracker.finish(tracked, _scores(record, dev_only=not won), "FINISHED", version)
    return not tracker.failed


def track_figures(suite: str, folder: Path, uri: str | None) -> None:
    """Figures compare runs, so they get a run of their own, in the experiment `figures`."""
    tracker, files = Tracker(uri), sorted([*folder.glob("*.png"), *folder.glob("*.csv")])
    identity = files_sha256(folder, files)[:12]
    if not tracker.is_complete(FIGURES, identity, identity):
        tracked = tracker.start(FIGURES, identity, suite, {}, {"commit": provenance.commit()})
        tracker.attach(tracked, files)
        tracker.finish(tracked, {}, "FINISHED", identity)


def _start(tracker: Tracker, run: RunRecord, dataset: Dataset, variant: str) -> str | None:
    settings = run.settings
    title = [settings["model"], settings["loss"]]
    title += [f"{key}={settings[key]:g}" for key in ("delta", "fold") if key in settings]
    title.append(f"seed={settings['seed']}")
    if variant != DEFAULT_VARIANT:
        title.append(variant)
    data = "synthetic" if dataset.synthetic else "cut-down" if run.is_cut_down else "whole"
    tags = {"mlflow.source.git.commit": run.commit, "commit": run.commit}
    tags |= {"variant": variant, "data": data}
    tags |= {f"sha256.{what}": checksum for what, checksum in run.checksums.items()}
    return tracker.start(run.dataset, run.identity, " ".join(title), settings, tags)


def _scores(run: RunRecord, dev_only: bool) -> dict[str, float]:
    return {
        f"{split.replace('/', '.')}.{averaging}.{metric}": value
        for averaging, splits in run.scores.items()
        for split, values in splits.items()
        for metric, value in values.items()
        if split == "dev" or not dev_only
    }

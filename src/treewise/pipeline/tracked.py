"""How a run appears in MLflow, whether it is logged as it trains or later from its folder."""

from pathlib import Path

from treewise.common import provenance
from treewise.config.data import Dataset
from treewise.config.selection import DEFAULT_VARIANT, Selection
from treewise.tracking import Tracker
from treewise.training.record import RunRecord


def start_tracking(tracker: Tracker, run: RunRecord, dataset: Dataset, variant: str) -> str | None:
    settings = run.settings
    title = f"{settings['model']} {settings['loss']}"
    title += "".join(f" {key}={settings[key]:g}" for key in ("delta", "fold") if key in settings)
    title += f" seed={settings['seed']}" + ("" if variant == DEFAULT_VARIANT else f" {variant}")
    data = "synthetic" if dataset.synthetic else "cut-down" if run.is_cut_down else "whole"
    tags = {"mlflow.source.git.commit": run.commit, "commit": run.commit}
    tags |= {"variant": variant, "data": data}
    tags |= {f"sha256.{what}": checksum for what, checksum in run.checksums.items()}
    return tracker.start(run.dataset, run.identity, title, settings, tags)


def finish_tracking(tracker: Tracker, tracked: str | None, run: RunRecord, dev_only: bool) -> None:
    """Of the runs of a search, only the winner's test scores are shown."""
    scores = {
        f"{split.replace('/', '.')}.{averaging}.{metric}": value
        for averaging, splits in run.scores.items()
        for split, values in splits.items()
        for metric, value in values.items()
        if split == "dev" or not dev_only
    }
    tracker.log_curve(tracked, run.curve)
    tracker.finish(tracked, scores, "FINISHED")


def track_missing(tracker: Tracker, selection: Selection) -> None:
    """Log what MLflow lacks: runs from a cluster, a `dvc pull` or an outage, and winners."""
    from treewise.analysis.systems import chosen_systems

    winners = {folder for system in chosen_systems(selection) for folder in system.folders.values()}
    for run in selection.runs:
        record, won = RunRecord.load(Path(run.folder)), Path(run.folder) in winners
        if (won and run.searched) or not tracker.is_complete(record.dataset, record.identity):
            dataset = selection.datasets[run.dataset].settings
            tracked = start_tracking(tracker, record, dataset, run.variant)
            finish_tracking(tracker, tracked, record, dev_only=not won)


def track_figures(tracker: Tracker, selection: Selection, folder: Path, identity: str) -> None:
    """Figures compare runs, so they get a run of their own, in the experiment `figures`."""
    if not tracker.is_complete("figures", identity):
        tags = {"commit": provenance.commit()}
        tracked = tracker.start("figures", identity, selection.suite, {}, tags)
        tracker.attach(tracked, sorted([*folder.glob("*.png"), *folder.glob("*.csv")]))
        tracker.finish(tracked, {}, "FINISHED")

"""How a run appears in MLflow, whether it is logged as it trains or later from its folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treewise import provenance
from treewise.config.data import Dataset
from treewise.config.selection import DEFAULT_VARIANT, Selection
from treewise.tracking import Tracker
from treewise.training.record import RunRecord


def start_tracking(
    tracker: Tracker,
    name: str,
    dataset: Dataset,
    variant: str,
    identity: str,
    settings: Mapping[str, Any],
    checksums: Mapping[str, str],
    commit: str,
) -> str | None:
    title = f"{settings['model']} {settings['loss']}"
    title += f" delta={settings['delta']:g}" if "delta" in settings else ""
    title += f" seed={settings['seed']}" + ("" if variant == DEFAULT_VARIANT else f" {variant}")
    data = "synthetic" if dataset.synthetic else "cut-down" if settings["limit"] else "whole"
    tags = {"mlflow.source.git.commit": commit, "commit": commit, "variant": variant, "data": data}
    tags |= {f"sha256.{what}": checksum for what, checksum in checksums.items()}
    return tracker.start(name, identity, title, settings, tags)


def finish_tracking(tracker: Tracker, tracked: str | None, record: RunRecord) -> None:
    scores = {
        f"{split.replace('/', '.')}.{averaging}.{metric}": value
        for averaging, splits in record.scores.items()
        for split, values in splits.items()
        for metric, value in values.items()
    }
    tracker.log_curve(tracked, record.curve)
    tracker.finish(tracked, scores, "FINISHED")


def track_missing(tracker: Tracker, selection: Selection) -> None:
    """Log the finished runs that MLflow lacks: from a cluster, a `dvc pull` or an outage."""
    for run in selection.runs:
        record = RunRecord.load(Path(run.folder))
        if not tracker.is_complete(run.dataset, record.identity):
            tracked = start_tracking(
                tracker,
                run.dataset,
                selection.datasets[run.dataset].settings,
                run.variant,
                record.identity,
                record.settings,
                record.checksums,
                record.commit,
            )
            finish_tracking(tracker, tracked, record)


def track_figures(tracker: Tracker, selection: Selection, folder: Path, identity: str) -> None:
    """Figures compare runs, so they get a run of their own, in the experiment `figures`."""
    if not tracker.is_complete("figures", identity):
        tags = {"commit": provenance.commit()}
        tracked = tracker.start("figures", identity, selection.suite, {}, tags)
        tracker.attach(tracked, sorted([*folder.glob("*.png"), *folder.glob("*.csv")]))
        tracker.finish(tracked, {}, "FINISHED")

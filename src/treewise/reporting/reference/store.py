"""The folder of published runs. It grows, so that a suite can be run in parts, on any machine."""

import logging
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from treewise.analysis.record import RunAnalysis, analysed_split
from treewise.common.files import read_json, write_json
from treewise.config.data import splits_for_testing
from treewise.config.selection import SelectedRun, Selection
from treewise.corpus.folds import partition
from treewise.corpus.records import Example
from treewise.corpus.storage import read_splits
from treewise.features.store import Features
from treewise.reporting.reference.packing import Splits, pack, restore
from treewise.training.record import RECORD_FILE, RunRecord

FORMAT_VERSION = 1
RUNS = "runs"
_VERSION_FILE = "format.json"
log = logging.getLogger(__name__)


def is_finished(run: SelectedRun) -> bool:
    analysed = run.analysis is None or RunAnalysis.is_in(Path(run.analysis))
    return analysed and Path(run.folder, RECORD_FILE).exists()


def place_of(run: SelectedRun) -> Path:
    """Within the reference. The name ends in the run's identity, so other settings never match."""
    return Path(RUNS, *Path(run.folder).parts[-2:])


def publishable(selection: Selection, reference: Path) -> list[SelectedRun]:
    """The runs that are finished here, or published already. Folds count only all together."""

    def siblings(run: SelectedRun) -> object:
        row = run.dataset, run.model, run.loss, run.variant, repr(run.searched)
        return row if run.fold else run.folder

    lacking = {
        siblings(run)
        for run in selection.runs
        if not (is_finished(run) or (reference / place_of(run)).is_dir())
    }
    return [run for run in selection.runs if siblings(run) not in lacking]


@dataclass(frozen=True)
class Store:
    selection: Selection
    earlier: Path  # the reference as it stands
    reference: Path  # the one that will replace it
    _read: dict[tuple[str, int | None], Splits] = field(default_factory=dict, init=False)

    def fill(self) -> None:
        """With the earlier runs that still hold, and those that are finished here."""
        if (self.earlier / RUNS).exists():
            read_json(self.earlier / RUNS / _VERSION_FILE, FORMAT_VERSION)
            shutil.copytree(self.earlier / RUNS, self.reference / RUNS)
        write_json(self.reference / RUNS / _VERSION_FILE, {}, FORMAT_VERSION)
        self._drop_outdated()
        # Two variants may share a run. Only the default's is analysed, and that comes first.
        finished = {place_of(r): r for r in reversed(self.selection.runs) if is_finished(r)}
        for place, run in finished.items():
            target = self.reference / place
            if target.exists():
                _compare(run, RunRecord.load(self.earlier / place))
                shutil.rmtree(target)
            pack(run, self._splits(run), target)

    def restored(
        self, runs: list[SelectedRun], features: Mapping[str, str], scratch: Path
    ) -> list[SelectedRun]:
        """`features` has the folder of the parses that each analysis needs."""

        @cache
        def parsed(folder: str | None) -> list[Example]:
            if folder is None:
                return []
            found = Features.load(Path(folder))
            return found.examples(analysed_split(found.splits))

        return [
            restore(
                run,
                (self.reference if is_finished(run) else self.earlier) / place_of(run),
                self._splits(run),
                parsed(features.get(run.analysis or "")),
                scratch / place_of(run),
            )
            for run in runs
        ]

    def _splits(self, run: SelectedRun) -> Splits:
        """The examples of each test set that the run decided, in the order of its decisions."""
        if (run.dataset, run.fold) not in self._read:
            data = self.selection.datasets[run.dataset]
            splits = read_splits(Path(data.examples))
            if run.fold:
                splits = partition(
                    splits, Path(data.examples), data.settings.format, run.fold, None
                )
            names = splits_for_testing(splits) or ["dev"]
            self._read[run.dataset, run.fold] = {name: splits[name] for name in names}
        return self._read[run.dataset, run.fold]

    def _drop_outdated(self) -> None:
        planned = {self.reference / place_of(run) for run in self.selection.runs}
        at_hand = self.selection.datasets.keys() - {gap.dataset for gap in self.selection.gaps}
        for dataset in sorted((self.reference / RUNS).glob("*/")):
            if dataset.name not in at_hand:
                log.warning(
                    "%s is not selected or cannot be had: its published runs stay, but the tables "
                    "leave them out",
                    dataset.name,
                )
                continue
            for run in sorted(set(dataset.glob("*/")) - planned):
                log.warning("%s/%s is dropped: the suite no longer has it", dataset.name, run.name)
                shutil.rmtree(run)


def _compare(run: SelectedRun, published: RunRecord) -> None:
    """Says how a rerun came out. Publishing the very same run again is no news."""
    own, name = RunRecord.load(Path(run.folder)), f"{run.dataset}/{Path(run.folder).name}"
    if own == published:
        return
    if own.scores == published.scores:
        log.info("%s was run again, and gave the published scores", name)
    else:
        log.warning(
            "%s was run again, and its scores (%s) replace other ones (%s)",
            *(name, own.hardware, published.hardware),
        )

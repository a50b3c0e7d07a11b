"""What every learner leaves: a model, and its decisions and scores on the held-out splits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd

from treewise.common.tasks import TASKS
from treewise.config.run import Run
from treewise.corpus import metrics
from treewise.training.decisions import Split
from treewise.training.inference import Posteriors, Threshold
from treewise.training.record import RunRecord, write_decisions
from treewise.training.skew import best_threshold
from treewise.training.stored import StoredModel

Scores = dict[str, dict[str, dict[str, float]]]  # by averaging, split and metric


@dataclass(frozen=True)
class Outcome:
    model: StoredModel
    scores: Scores
    hardware: str
    seconds: float
    parameters: int
    notes: list[str]
    curve: list[dict[str, float]] = field(default_factory=list)
    best_epochs: list[int] = field(default_factory=list)
    attachment: float | None = None

    def save(self, begun: RunRecord, notes: list[str], folder: Path) -> RunRecord:
        self.model.save(folder / "model")
        ending = {key: value for key, value in vars(self).items() if key != "model"}
        if threshold := self.model.threshold:
            notes = [*notes, f"Decision threshold, chosen on dev: {threshold.value:g}."]
        record = replace(replace(begun, **ending), notes=notes + self.notes)
        record.save(folder)
        return record


@dataclass(frozen=True)
class Scorer:
    """Writes decision tables into a run's folder, and gathers their scores."""

    run: Run
    metric: str
    folder: Path
    fallback: int  # the label that a threshold guards
    scores: Scores = field(default_factory=dict)

    def headline(self, split: Split, posteriors: Posteriors) -> float:
        decisions = metrics.under_protocol(split.decide(posteriors, self.run))
        gold, predicted = decisions["gold"].tolist(), decisions["predicted"].tolist()
        return metrics.score_labels(self.metric, gold, predicted)[metrics.headline(self.metric)]

    def threshold(self, dev: Split, posteriors: Posteriors) -> Threshold | None:
        if not self.run.skew.threshold:
            return None
        return best_threshold(posteriors, self.fallback, partial(self.headline, dev))

    def dev_score(self, dev: Split, posteriors: Posteriors) -> float:
        return self.headline(dev, replace(posteriors, threshold=self.threshold(dev, posteriors)))

    def add(
        self, averaging: str, splits: Mapping[str, Split], posteriors: Mapping[str, Posteriors]
    ) -> Threshold | None:
        """Decide every split by dev's threshold, and return that."""
        threshold = self.threshold(splits["dev"], posteriors["dev"])
        for name, split in splits.items():
            decisions = split.decide(replace(posteriors[name], threshold=threshold), self.run)
            self.add_table(name, averaging, decisions)
        return threshold

    def add_further(self, record: RunRecord, split: str, decisions: pd.DataFrame) -> None:
        """Of a finished run. Only one model was stored, so it stands for every averaging."""
        scorer = replace(self, scores=record.scores)
        for averaging in record.scores:
            scorer.add_table(split, averaging, decisions)
        record.save(self.folder)

    def add_table(self, split: str, averaging: str, decisions: pd.DataFrame) -> None:
        write_decisions(self.folder, split, averaging, decisions)
        parts = {f"{split}/{part}": rows for part, rows in decisions.groupby("part") if part}
        for name, rows in {split: decisions, **parts}.items():
            values = self.scores.setdefault(averaging, {})[name] = metrics.score(self.metric, rows)
            if TASKS[self.run.task].finds_spans:  # its candidates are the nodes: none is tiled
                del values["f1_tiled"]

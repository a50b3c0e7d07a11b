"""What every learner leaves: a model, and its decisions and scores on the held-out splits."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from treewise import metrics
from treewise.config.run import Run
from treewise.tasks import TASKS
from treewise.training.record import RunRecord, write_decisions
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
        record = replace(replace(begun, **ending), notes=notes + self.notes)
        record.save(folder)
        return record


@dataclass(frozen=True)
class Scorer:
    """Writes decision tables into a run's folder, and gathers their scores."""

    run: Run
    metric: str
    folder: Path
    scores: Scores = field(default_factory=dict)

    def headline(self, decisions: pd.DataFrame) -> float:
        return metrics.score(self.metric, decisions)[metrics.headline(self.metric)]

    def add(self, split: str, averaging: str, decisions: pd.DataFrame) -> None:
        write_decisions(self.folder, split, averaging, decisions)
        parts = {f"{split}/{part}": rows for part, rows in decisions.groupby("part") if part}
        for name, rows in {split: decisions, **parts}.items():
            values = self.scores.setdefault(averaging, {})[name] = metrics.score(self.metric, rows)
            if TASKS[self.run.task].finds_spans:  # its candidates are the nodes: none is tiled
                del values["f1_tiled"]

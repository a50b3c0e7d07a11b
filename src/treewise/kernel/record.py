"""What the quick test found, as its run stores it. It holds no margin, and so no answer yet."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from treewise.common.files import read_json, write_json
from treewise.kernel.intervals import Gain

FORMAT_VERSION = 1
FINDINGS_FILE = "findings.json"
MOST_LABELS = 10  # of the dependency labels, for which the loss without each is measured
# It learned nothing, or it has too few groups to show that it did.
Doubt = Literal["model-failed", "wide"]


@dataclass(frozen=True)
class Contrast:
    bits: Gain
    measured: Gain  # the plain change in the metric, which is noisier
    points: Gain  # the one to report: the bits converted, or else `measured`


@dataclass(frozen=True)
class Contrasts:
    """On one set of decisions: the held-out training decisions, or a test set."""

    is_test: bool
    doubt: Doubt | None
    is_converted: bool  # whether `points` are estimates from bits
    parser: Contrast  # tags and trees against no parser; its `points` decide
    tags: Contrast  # what the tags alone add
    trees: Contrast  # what the trees add to the tags
    made_up: Contrast  # what made-up trees add to the tags
    against_control: Contrast  # real trees against made-up ones


@dataclass(frozen=True)
class Relations:
    decisions: int = 0  # on which they were measured
    losses: dict[str, Contrast] = field(default_factory=dict)  # without each dependency label


@dataclass(frozen=True)
class Findings:
    splits: dict[str, Contrasts]
    curve: dict[int, Contrast]  # the parser's held-out gain, by the number of training decisions
    points_per_bit: float | None
    decisions: int  # trained on
    counted: int  # fewer, if a sentence has more than ten
    groups: int
    words: int  # in the texts of all splits
    relations: Relations = field(default_factory=Relations)

    def save(self, run: Path) -> None:
        content = TypeAdapter(Findings).dump_python(self, mode="json")
        write_json(run / FINDINGS_FILE, content, FORMAT_VERSION)

    @classmethod
    def load(cls, run: Path) -> "Findings":
        return TypeAdapter(cls).validate_python(read_json(run / FINDINGS_FILE, FORMAT_VERSION))


def arm_folder(run: Path, arm: str) -> Path:
    """It has a record and decisions, like a run's folder. The arm `trees` is the run itself."""
    return run if arm == "trees" else run / "arms" / arm

"""What it costs to predict with a run's model. It is measured once, and kept with the run."""

from dataclasses import asdict, dataclass
from pathlib import Path

from treewise.common.files import read_json, write_json

FORMAT_VERSION = 1
COST_FILE = "cost.json"


@dataclass(frozen=True)
class Cost:
    ms_per_text: float
    megabytes: float

    def save(self, run: Path) -> None:
        write_json(run / COST_FILE, asdict(self), FORMAT_VERSION)

    @classmethod
    def load(cls, run: Path) -> "Cost | None":
        file = run / COST_FILE
        return cls(**read_json(file, FORMAT_VERSION)) if file.exists() else None

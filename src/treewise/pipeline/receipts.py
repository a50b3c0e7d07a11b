"""What a download found: where the files are and their checksum, or why there are none."""

from dataclasses import asdict, dataclass
from pathlib import Path

from treewise.files import read_json, write_json

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Receipt:
    root: str = ""
    sha256: str = ""  # empty if the files could not be had
    cause: str = ""
    remedy: str = ""

    def save(self, path: Path) -> None:
        write_json(path, asdict(self), FORMAT_VERSION)

    @classmethod
    def load(cls, path: Path) -> "Receipt":
        return cls(**read_json(path, FORMAT_VERSION))

"""What a download found: where the files are and their checksum, or why there are none."""

from dataclasses import asdict, dataclass
from pathlib import Path

from treewise.common.files import read_json, write_json

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Receipt:
    root: str = ""  # the folder or, of a transformer, the hub's commit
    sha256: str = ""  # empty if the files could not be had
    cause: str = ""
    remedy: str = ""
    moved: bool = False  # the transformer's name has stood for other weights in this project

    def save(self, path: Path) -> None:
        write_json(path, asdict(self), FORMAT_VERSION)

    @classmethod
    def load(cls, path: Path | str) -> "Receipt":
        return cls(**read_json(Path(path), FORMAT_VERSION))

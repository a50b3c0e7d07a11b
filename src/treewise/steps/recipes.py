"""What a step's folder was made from, so that no old result is taken for a current one.

`recipe.json` holds the step's settings, the checksum of each input and, once the step has
finished, a checksum of its own. Time stamps play no part, as DVC does not keep them.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from treewise.common.files import read_json, write_json

FORMAT_VERSION = 1
RECIPE = "recipe.json"


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Recipe:
    folder: Path
    settings: Mapping[str, Any]  # as JSON holds them; the version of the code is one of them
    inputs: Sequence[Path] = ()  # other steps' folders, and receipts

    @property
    def is_current(self) -> bool:
        """Whether the folder is finished, with these settings and on inputs that are unchanged."""
        stored = _stored(self.folder)
        return self._describes(stored) and bool(stored["sha256"])

    @property
    def sha256(self) -> str:
        return digest([self.settings, sorted(self._checksums().values())])

    def begin(self, superseded: Path | None = None) -> bool:
        """Make the folder ready for the step. False if there is nothing left to do.

        Unfinished work with this recipe stays, so that it can be resumed. Other work is deleted or,
        if it is finished and `superseded` names a folder, moved there. It comes back from there
        when it is wanted again.
        """
        if not self._describes(_stored(self.folder)):
            self._clear(superseded)
            earlier = sorted(superseded.glob("*/")) if superseded else []
            if match := next((old for old in earlier if self._describes(_stored(old))), None):
                self.folder.parent.mkdir(parents=True, exist_ok=True)
                match.rename(self.folder)
        stored = _stored(self.folder)
        # A migrated folder names fewer inputs. From here on it follows them all.
        if stored.get("inputs") != self._checksums():
            self._write(stored.get("sha256", ""))
        return not stored.get("sha256")

    def finish(self, sha256: str | None = None) -> None:
        """Give the checksum of the content, if later steps should survive a new recipe."""
        self._write(sha256 or self.sha256)

    def _write(self, sha256: str) -> None:
        content = {"settings": self.settings, "inputs": self._checksums(), "sha256": sha256}
        write_json(self.folder / RECIPE, content, FORMAT_VERSION)

    def _checksums(self) -> dict[str, str]:
        names = (Path(os.path.relpath(path, self.folder)).as_posix() for path in self.inputs)
        return {name: self._checksum(name) for name in names}

    def _checksum(self, name: str) -> str:
        return checksum_of(Path(os.path.normpath(self.folder / name)))

    def _describes(self, stored: Mapping[str, Any]) -> bool:
        if not stored or digest(stored["settings"]) != digest(self.settings):
            return False
        return all(self._checksum(name) == sha256 for name, sha256 in stored["inputs"].items())

    def _clear(self, superseded: Path | None) -> None:
        if superseded and (sha256 := checksum_of(self.folder)):
            place = superseded / digest([sha256, _stored(self.folder)["settings"]])[:12]
            shutil.rmtree(place, ignore_errors=True)
            superseded.mkdir(parents=True, exist_ok=True)
            self.folder.rename(place)
        elif self.folder.exists():
            (self.folder / RECIPE).unlink(missing_ok=True)  # first, in case this is stopped
            shutil.rmtree(self.folder)


def checksum_of(path: Path) -> str:
    """Of a finished step's folder, or of what a receipt lists. Empty if there is neither."""
    return str(_stored(path).get("sha256", ""))


def _stored(path: Path) -> dict[str, Any]:
    file = path if path.suffix == ".json" else path / RECIPE
    return read_json(file, FORMAT_VERSION) if file.exists() else {}

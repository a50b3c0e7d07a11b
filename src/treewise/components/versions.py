"""What some code adds to an identity, so that edited code never shows old numbers.

`released.json` has the fingerprint of each built-in component as it was released. While that holds,
only the revision counts, and an upgrade retrains only what it corrects.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from treewise.components.fingerprint import fingerprint
from treewise.components.kinds import Component

RELEASED = Path(__file__).with_name("released.json")


@dataclass(frozen=True)
class Code:
    key: str
    places: tuple[str, ...]  # each "module:name"
    revision: int = 1

    @classmethod
    def of(cls, component: type[Component]) -> "Code":
        own = f"{component.__module__}:{component.__qualname__}"
        key = f"{component.kind} {component.name}"
        return cls(key, (own, *component.runs_through), component.revision)

    @property
    def fingerprint(self) -> str:
        places = (place.partition(":") for place in self.places)
        return fingerprint(tuple((module, name) for module, _, name in places))


@cache
def _released() -> dict[str, str]:
    released: dict[str, str] = json.loads(RELEASED.read_text(encoding="utf-8"))
    return released


def changes(codes: Iterable[Code]) -> dict[str, str]:
    """The version of each that is not as it was first released."""
    versions = {
        code.key: str(code.revision)
        + ("" if _released().get(code.key) == code.fingerprint else f" {code.fingerprint}")
        for code in codes
    }
    return {key: version for key, version in versions.items() if version != "1"}

"""Tables and figures have fixed paths, so their identity is kept in a file beside them."""

from pathlib import Path

from treewise.errors import TreewiseError
from treewise.files import read_json, write_json

FORMAT_VERSION = 1
_FILE = ".identity.json"


def stamp(folder: Path, identity: str) -> None:
    write_json(folder / _FILE, {"identity": identity}, FORMAT_VERSION)


def is_stamped(folder: Path, identity: str) -> bool:
    try:
        return bool(read_json(folder / _FILE, FORMAT_VERSION)["identity"] == identity)
    except TreewiseError:
        return False

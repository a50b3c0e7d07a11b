"""An artifact's identity: its settings, its inputs' identities and its code's version."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from treewise.components.versions import Code, changes
from treewise.config.formats import FORMATS

# Raise a stage's revision when its output changes for the same input: all that was made by the
# old one, and all that follows from that, is then made again. tests/pipeline/test_revisions.py
# fails until you do.
REVISIONS = {
    "download": 1,
    "read": 1,
    "parser": 1,
    "parse": 1,
    "features": 1,
    "states": 1,
    "train": 1,
    "analyse": 1,
}
FEATURES_CODE = Code("stage features", ("treewise.features.store:write_features",))


def format_code(name: str) -> Code:
    reader = f"formats.{FORMATS[name]}" if name in FORMATS else "control:generate"
    return Code(f"format {name}", (f"treewise.corpus.{reader}",))


def digest(content: Any) -> str:
    text = json.dumps(content, sort_keys=True, default=_without_defaults)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def identity(stage: str, code: Iterable[Code] = (), **dependencies: Any) -> str:
    if changed := changes(code):
        dependencies["code"] = changed
    return digest([stage, REVISIONS[stage], dependencies])


def _without_defaults(settings: BaseModel) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude_defaults=True)

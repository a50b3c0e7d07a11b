"""An artifact's identity: its settings, its inputs' identities and its stage's revision."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel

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


def digest(content: Any) -> str:
    text = json.dumps(content, sort_keys=True, default=_without_defaults)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def identity(stage: str, **dependencies: Any) -> str:
    return digest([stage, REVISIONS[stage], dependencies])


def _without_defaults(settings: BaseModel) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude_defaults=True)

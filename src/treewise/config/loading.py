"""Reads `params.yaml`, and tells each mistake in it by line and key."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from treewise.common.errors import TreewiseError
from treewise.common.schema import suggestion
from treewise.config.arms import wanted_runs
from treewise.config.layers import known_settings
from treewise.config.params import Params

Location = Sequence[str | int]


def load_params(path: Path, overrides: Mapping[str, Any] | None = None) -> Params:
    """The file's settings with `overrides` (Snakemake's `--config`) merged in, validated."""
    try:
        content = YAML(typ="safe").load(path.read_bytes())
    except FileNotFoundError:
        raise TreewiseError(
            "the file is missing", "Run `treewise init` to set up a project here.", file=path
        ) from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"this is not valid YAML: {getattr(error, 'problem', None) or error}"
        raise TreewiseError(cause, "Correct it.", file=path, line=mark and mark.line + 1) from None
    if not isinstance(content, dict):
        raise TreewiseError("the file holds no settings", "Restore it.", file=path)
    try:
        params = Params.model_validate(_merged(content, overrides or {}))
        wanted_runs(params)
    except ValidationError as invalid:
        mistakes = [_explain(path, details, overrides or {}) for details in invalid.errors()]
        raise TreewiseError("\n".join(map(str, mistakes))) from None
    except TreewiseError as error:
        key = str(error.file or "")
        line = _line_of(path, key.split(".")) if key else None
        cause = f"{key}: {error.cause}" if key else error.cause
        raise TreewiseError(cause, error.remedy, file=path, line=line) from None
    return params


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if nested else _typed(value)
    return merged


def _typed(value: Any) -> Any:
    """Snakemake leaves the numbers and booleans inside a `--config` list or mapping as text."""
    if isinstance(value, Mapping):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r"true|false|null|-?[\d.]+(e-?\d+)?", value):
        return YAML(typ="safe").load(value)
    return value


def _explain(path: Path, details: ErrorDetails, overrides: Mapping[str, Any]) -> TreewiseError:
    location = details["loc"]
    key = ".".join(str(step) for step in location if step != "[key]")
    if details["type"] == "extra_forbidden":
        cause = f"unknown key {key}"
        remedy = suggestion(str(location[-1]), _keys_at(location[:-1]))
    elif details["type"] == "missing":
        cause, remedy = f"{key} is missing", "Add it."
    else:
        value = details["input"]
        cause = f"{key} is invalid" if isinstance(value, dict) else f"{key} cannot be {value!r}"
        remedy = details["msg"].removeprefix("Value error, ") + "."
        remedy = remedy[0].upper() + remedy[1:]
    if _holds(overrides, location):
        return TreewiseError(cause, remedy, file="--config")
    return TreewiseError(cause, remedy, file=path, line=_line_of(path, location))


def _holds(settings: Any, location: Location) -> bool:
    for step in location:
        if isinstance(settings, Mapping):
            if step not in settings:
                return False
            settings = settings[step]
    return True


def _keys_at(location: Location) -> list[str]:
    """The keys that the schema allows at a place."""
    kind: Any = Params
    for step in location:
        is_model = get_origin(kind) is None and issubclass(kind, BaseModel)
        kind = kind.model_fields[step].annotation if is_model else get_args(kind)[-1]
        while get_origin(kind) not in (None, dict, list):  # look through Annotated and Optional
            kind = get_args(kind)[0]
        if kind == dict[str, Any]:
            return list(known_settings())
    return list(kind.model_fields)


def _line_of(path: Path, location: Location) -> int | None:
    node, line = YAML().load(path.read_bytes()), None
    for step in location:
        if isinstance(node, dict) and step in node:
            place = (node.lc.data or {}).get(step)  # type: ignore[attr-defined]
            line = place[0] + 1 if place else line
            node = node[step]
        elif isinstance(node, list) and isinstance(step, int):
            node = node[step]
    return line

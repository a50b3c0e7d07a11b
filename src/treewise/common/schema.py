"""The base of every settings class: unknown keys and ill-typed values are errors."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints

from treewise.common.errors import TreewiseError

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


OneOrMore = Annotated[list[T], BeforeValidator(_as_list)]

# Names become parts of paths and commands.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]


class Schema(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


def suggestion(name: str, known: Collection[str]) -> str:
    nearest = get_close_matches(name, known, n=1, cutoff=0)
    if not nearest:
        return "None is defined."
    listing = f" Valid: {', '.join(known)}." if len(known) <= 16 else ""
    return f"Did you mean {nearest[0]!r}?{listing}"


def check_known(name: str, known: Collection[str], kind: str) -> None:
    if name not in known:
        raise TreewiseError(f"unknown {kind}: {name!r}", suggestion(name, known))

"""Finds components by name.

They come from modules, each searched in the same way: treewise's own, those that installed
packages name under the entry point `treewise.components`, and those that the user names.
"""

import inspect
import pkgutil
import re
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from treewise.common.errors import TreewiseError
from treewise.common.schema import suggestion
from treewise.components.kinds import Component

C = TypeVar("C", bound=Component)
ENTRY_POINTS = "treewise.components"
_BUILT_IN = "treewise.builtin"
_found: dict[tuple[str, str], type[Component]] = {}


def find(kind: type[C], name: str) -> type[C]:
    """Never imports what `name` says, which may come from a stranger's model."""
    _load_built_in()
    found = _found.get((kind.kind, name)) or named(kind, installed=True).get(name)
    if found is None or not issubclass(found, kind):
        raise TreewiseError(f"unknown {kind.kind}: {name!r}", suggestion(name, named(kind)))
    return found


def named(kind: type[C], installed: bool = False) -> dict[str, type[C]]:
    """In the order of their definition. Installed packages are imported only when asked for."""
    return {found.name: found for found in every(installed) if issubclass(found, kind)}


def every(installed: bool = False) -> list[type[Component]]:
    _load_built_in()
    if installed:
        _load_installed()
    return list(_found.values())


def include(place: str | type[Component]) -> str:
    """Register a class, `module:Class` or `path/file.py:Class`, and return its name."""
    _load_built_in()
    if not isinstance(place, str):
        _register(place)
        return place.name
    source, _, name = place.rpartition(":")
    path = Path(source)
    folder, source = (path.parent, path.stem) if path.suffix == ".py" else (Path(), source)
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))
    found = getattr(_imported(source, place), name, None)
    if not _is_component(found):
        raise TreewiseError(
            f"{place} is no component",
            "Name a class that derives from one in treewise.components and has a `name`.",
        )
    return include(found)  # type: ignore[arg-type]


def is_built_in(component: type[Component]) -> bool:
    return component.__module__.startswith("treewise.")


def _register(component: type[Component]) -> None:
    place = f"{component.__module__}:{component.__qualname__}"
    if not _is_component(component) or not re.fullmatch(r"[a-z0-9][a-z0-9-]*", component.name):
        remedy = "Give it a `name` of small letters, digits and hyphens."
        raise TreewiseError(f"{place} is no component", remedy)
    if lacking := [*component.__abstractmethods__, *["title"] * (not hasattr(component, "title"))]:
        raise TreewiseError(f"{place} lacks `{min(lacking)}`", "Add it.")
    taken = _found.get((component.kind, component.name), component)
    if (other := f"{taken.__module__}:{taken.__qualname__}") != place:
        cause = f"{place} and {other} are both the {component.kind} {component.name!r}"
        raise TreewiseError(cause, "Give one another `name`.")
    _found[component.kind, component.name] = component


def _is_component(value: object) -> bool:
    return inspect.isclass(value) and issubclass(value, Component) and "name" in vars(value)


def _imported(module: str, wanted_by: str) -> ModuleType:
    try:
        return import_module(module)
    except (ImportError, SyntaxError, ValueError) as error:
        cause = f"{wanted_by} cannot be imported ({error})"
        raise TreewiseError(cause, "Check its name, and install what it needs.") from None


def _search(module: ModuleType) -> None:
    for value in filter(_is_component, vars(module).values()):
        _register(value)


@cache
def _load_built_in() -> None:
    for module in pkgutil.iter_modules(import_module(_BUILT_IN).__path__):
        _search(import_module(f"{_BUILT_IN}.{module.name}"))


@cache
def _load_installed() -> None:
    from importlib.metadata import entry_points

    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        _search(_imported(entry.module, f"the plug-in {entry.name}"))

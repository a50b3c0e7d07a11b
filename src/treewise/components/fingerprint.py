"""A checksum of some definitions and of all the code that they use, read without importing it.

Comments, docstrings, type hints, titles and the wording of messages do not count, nor does the
file in which a definition stands.
"""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from treewise.common.errors import TreewiseError

Place = tuple[str, str]  # a module, and a name in it
# These cannot change a result, or are covered by the settings.
_PLUMBING = ("components", "config", "errors", "files", "provenance", "schema")
_LIBRARIES = {sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")}
_IGNORED_FIELDS = {"arg": "annotation", "FunctionDef": "returns", "Raise": "exc", "Assert": "msg"}


@dataclass
class _Module:
    definitions: dict[str, list[ast.stmt]] = field(default_factory=dict)  # "": binds no name
    imports: dict[str, Place] = field(default_factory=dict)  # the name "" is the module itself


@cache
def fingerprint(places: tuple[Place, ...]) -> str:
    own = {module.partition(".")[0] for module, _ in places} | {"treewise"}
    pending, seen, texts = list(places), set(), set()
    for module, name in places:
        if name not in _read(module).definitions:
            remedy = "Define it at the top level of a Python file."
            raise TreewiseError(f"the source of {module}:{name} cannot be found", remedy)
    while pending:
        module, name = place = pending.pop()
        if place in seen or not (place in places or _counts(module, own)):
            continue
        seen.add(place)
        source = _read(module)
        pending += [(module, ""), *filter(None, [source.imports.get(name)])]
        for statement in source.definitions.get(name, ()):
            text, used = _summary(statement, module)
            texts.add(text)
            pending += used
    return hashlib.sha256("\n".join(sorted(texts)).encode()).hexdigest()[:12]


def _counts(module: str, own: set[str]) -> bool:
    """The component's package counts, and so do the user's other files. Libraries do not."""
    package, *rest = module.split(".")
    if package == "treewise":
        return not rest or rest[0] not in _PLUMBING
    file = _file(package)
    return package in own or bool(file and not any(map(file.is_relative_to, _LIBRARIES)))


@cache
def _file(module: str) -> Path | None:
    if file := getattr(sys.modules.get(module), "__file__", None):
        return Path(file) if file.endswith(".py") else None
    package, *rest = module.split(".")
    spec = None if package == "__main__" else find_spec(package)
    folders = (Path(folder, *rest) for folder in (spec and spec.submodule_search_locations) or ())
    files = [file for at in folders for file in (at / "__init__.py", at.with_suffix(".py"))]
    files += [Path(spec.origin)] if spec and spec.origin and not rest else []
    return next((file for file in files if file.suffix == ".py" and file.is_file()), None)


@cache
def _read(module: str) -> _Module:
    found, file = _Module(), _file(module)
    if file is None:
        return found
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError as error:
        raise TreewiseError(error.msg, "Correct it.", file=file, line=error.lineno) from None
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(tree):  # components import inside their methods
        if isinstance(node, ast.Import):
            found.imports |= {alias.asname or alias.name: (alias.name, "") for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            found.imports |= {a.asname or a.name: (origin, a.name) for a in node.names}
    for statement in filter(_matters, tree.body):
        for name in list(_bound(statement)) or [""]:
            found.definitions.setdefault(name, []).append(statement)
    return found


def _bound(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        yield from (name.id for name in names if isinstance(name.ctx, ast.Store))


def _matters(node: Any) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom() | ast.If(test=ast.Name(id="TYPE_CHECKING")):
            return False
        case ast.Expr(value=ast.Constant() | ast.Call(func=ast.Attribute(ast.Name(id="log")))):
            return False
        case ast.Assign(targets=[ast.Name(id="title")], value=ast.Constant()):
            return False
    return True


@cache
def _summary(statement: ast.stmt, module: str) -> tuple[str, list[Place]]:
    """Its text, the same in every version of Python, and the names that it uses."""
    imports, used = _read(module).imports, []

    def text(node: Any) -> str:
        if isinstance(node, list):
            return " ".join(map(text, filter(_matters, node)))
        if not isinstance(node, ast.AST):
            return "" if node is None else ascii(node)
        if isinstance(node, ast.Name):
            used.append((module, node.id))
        elif isinstance(node, ast.Attribute) and (owner := imports.get(_dotted(node.value))):
            used.append((".".join(filter(None, owner)), node.attr))  # if `owner` is a module
        kind = type(node).__name__
        parts = ((name, getattr(node, name, None)) for name in node._fields)
        return (
            f"{kind}({_listed((n, text(v)) for n, v in parts if n != _IGNORED_FIELDS.get(kind))})"
        )

    return text(statement), used


def _listed(fields: Iterable[tuple[str, str]]) -> str:
    return " ".join(f"{name}={value}" for name, value in fields if value)


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""

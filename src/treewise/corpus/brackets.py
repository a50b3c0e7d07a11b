"""Penn Treebank brackets, such as `(S (NP (PRP It)) (VP (VBZ rains)))`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from treewise.common.errors import TreewiseError
from treewise.corpus.records import Tree
from treewise.corpus.trees import nest

MAX_DEPTH = 10_000

# ASCII spaces only: treebanks keep no-break spaces inside words.
_TOKEN = re.compile(r"[()]|[^\s()]+", re.ASCII)
_CATEGORY = re.compile(r"-\w+-|.?[^-=]*")
_WRAPPERS = ("", "ROOT", "TOP")
_EMPTY_ELEMENT = "-NONE-"
_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    r"\/": "/",
    r"\*": "*",
}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)), re.IGNORECASE | re.ASCII)
_BALANCE = "Balance the brackets; one that is part of a word is written -LRB- or -RRB-."


@dataclass(slots=True)
class _Node:
    start: int
    end: int = 0
    label: str | None = None  # None until the token after the bracket is read
    is_leaf: bool = False


def unescape(word: str) -> str:
    """A treebank word as it was written, such as `:-)` for `:--RRB-`."""
    return _ESCAPE.sub(lambda match: _ESCAPES[match[0].upper()], word)


def parse_brackets(text: str) -> tuple[list[str], Tree]:
    """The words and the tree, without function tags, indices, empty elements and wrapper."""
    words, nodes = _read_nodes(text)
    if not words:
        raise TreewiseError("the tree has no words", "Remove it, or write words as (TAG word).")
    nodes = [node for node in nodes if node.start < node.end]
    top = 0
    while (
        nodes[top].label in _WRAPPERS
        and not nodes[top].is_leaf
        and nodes[top + 1].end == len(words)
    ):
        top += 1
    if nodes[top].label in _WRAPPERS and not nodes[top].is_leaf:
        nodes[top].label = "ROOT"  # it holds several phrases together, so it has to stay
    return words, nest(((node.start, node.end), node.label or "X") for node in nodes[top:])


def _read_nodes(text: str) -> tuple[list[str], list[_Node]]:
    words: list[str] = []
    nodes: list[_Node] = []
    path: list[_Node] = []
    for match in _TOKEN.finditer(text):
        token = match[0]
        if not path and (nodes or token != "("):
            raise _outside(token)
        if token == ")":
            node = path.pop()
            node.end = len(words)
            if node is nodes[-1] and not node.is_leaf:
                raise TreewiseError(
                    f"the bracket ({node.label or ''}) lacks a word or its tag",
                    "Write each word with its tag: (TAG word).",
                )
        elif path and (path[-1].is_leaf or (token != "(" and path[-1] is not nodes[-1])):
            raise TreewiseError(
                f"the bracket {path[-1].label!r} holds more than its word, at {token[:40]!r}",
                "Give each word a bracket of its own: (TAG word).",
            )
        elif token == "(":
            if path and path[-1].label is None:
                path[-1].label = ""
            nodes.append(_Node(len(words)))
            path.append(nodes[-1])
            _check_depth(len(path))
        elif path[-1].label is None:
            path[-1].label = _CATEGORY.findall(token)[0]
        else:
            path[-1].is_leaf = True
            if path[-1].label != _EMPTY_ELEMENT:
                words.append(unescape(token))
    if path:
        raise TreewiseError(f"the tree lacks {len(path)} closing bracket(s)", _BALANCE)
    return words, nodes


def split_trees(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each tree's first line number and text. A tree may span lines, and a line hold several."""
    depth, first_line = 0, 0
    earlier: list[str] = []
    for number, line in enumerate(lines, 1):
        start = 0
        for match in _TOKEN.finditer(line):
            if not depth:
                if match[0] != "(":
                    raise _outside(match[0], number)
                first_line, start = number, match.start()
            depth += (match[0] == "(") - (match[0] == ")")
            _check_depth(depth, first_line)
            if not depth:
                yield first_line, "\n".join([*earlier, line[start : match.end()]])
                earlier = []
        if depth:
            earlier.append(line[start:].rstrip("\r\n"))
    if depth:
        raise TreewiseError(f"the tree lacks {depth} closing bracket(s)", _BALANCE, line=first_line)


def _outside(token: str, line: int | None = None) -> TreewiseError:
    return TreewiseError(f"{token[:40]!r} stands outside the tree's brackets", _BALANCE, line=line)


def _check_depth(depth: int, line: int | None = None) -> None:
    if depth > MAX_DEPTH:
        raise TreewiseError(
            f"the tree is more than {MAX_DEPTH:,} levels deep",
            "Look for missing closing brackets, or split the text.",
            line=line,
        )

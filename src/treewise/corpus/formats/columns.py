"""The CoNLL shared tasks' columns: a word a line, and brackets such as `(ARG0*` and `*)`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.corpus.brackets import parse_brackets, unescape
from treewise.corpus.decoding import read_lines
from treewise.corpus.formats.lines import blocks, located
from treewise.corpus.formats.request import Count
from treewise.corpus.formats.spans import Labelled, Proposition
from treewise.corpus.records import Text, Tree
from treewise.corpus.sentences import sentence_of

_FIELD = re.compile(r"[^ \t]+")
# OntoNotes leaves the * out of a one-word entity: (PERSON).
_CELL = re.compile(r"((?:\([^()*]+)*)(?:\*|(?=\)))((?:[^()*]*\))*)")
_CHARNIAK_ROOT = re.compile(r"(?<=^\(TOP)\(S1(?=\()")
_PREDICATE = "V"


@dataclass(frozen=True)
class Columns:
    """One sentence."""

    path: Path
    lines: list[int]
    cells: list[tuple[str, ...]]  # by column, then by word

    def text(self, words: int, tags: int, parse: int) -> Text:
        """The sentence with its tags and tree, from the columns at these positions."""
        forms = [unescape(word) for word in self.cells[words]]
        return sentence_of(forms, pos=self.cells[tags], tree=self.tree(tags, parse))

    def tree(self, tags: int, parse: int) -> Tree:
        leaves = (
            f"({tag.replace('(', '-LRB-').replace(')', '-RRB-')} word)" for tag in self.cells[tags]
        )
        pieces = zip(self.cells[parse], leaves, strict=True)
        # The outer bracket holds together a parse that has several roots, or none.
        brackets = f"(TOP{''.join(bit.replace('*', leaf) for bit, leaf in pieces)})"
        self.spans(parse)  # names the very line of an unbalanced bracket
        with located(self.path, self.lines[0]):
            words, tree = parse_brackets(_CHARNIAK_ROOT.sub("(TOP", brackets))
            if len(words) != len(self.lines):
                raise TreewiseError(
                    f"the tree has {len(words)} words, and the sentence {len(self.lines)}",
                    "Remove the lines of empty elements.",
                )
        return tree

    def spans(self, column: int) -> list[Labelled]:
        spans, opened = [], []
        for word, cell in enumerate(self.cells[column]):
            if cell == "*":
                continue
            if not (brackets := _CELL.fullmatch(cell)):
                raise self._error(word, column, f"holds {cell!r}, not brackets around a *")
            opened += [(word, label) for label in brackets[1].split("(")[1:]]
            for _ in range(brackets[2].count(")")):
                if not opened:
                    raise self._error(word, column, "closes a bracket that was never opened")
                start, label = opened.pop()
                spans.append(((start, word + 1), label))
        if opened:
            raise self._error(opened[0][0], column, "opens a bracket that is never closed")
        return sorted(spans)

    def propositions(self, columns: Sequence[int], count: Count) -> list[Proposition]:
        propositions = []
        for column in columns:
            spans = self.spans(column)
            starts = [start for (start, _), label in spans if label == _PREDICATE]
            if starts:
                arguments = [span for span in spans if span[1] != _PREDICATE]
                propositions.append((starts[0], arguments))
            else:
                count("skipped propositions without a V", f"{self.path.name}:{self.lines[0]}")
        return propositions

    def _error(self, word: int, column: int, problem: str) -> TreewiseError:
        return TreewiseError(
            f"column {column + 1} {problem}", "Correct it.", file=self.path, line=self.lines[word]
        )


def read_columns(path: Path, encoding: str | None, at_least: int) -> Iterator[Columns]:
    # A lone # is a word, not a comment.
    marker = re.compile(r"#\s*(begin|end) document")
    for block in blocks("" if marker.match(line) else line for line in read_lines(path, encoding)):
        lines = [number for number, _ in block]
        rows = [_FIELD.findall(line) for _, line in block]
        width = max(len(rows[0]), at_least)
        for number, row in zip(lines, rows, strict=True):
            if len(row) != width:
                raise TreewiseError(
                    f"the line has {len(row)} column(s), not {width}",
                    f"Give each word of a sentence the same columns, at least {at_least}, "
                    "and end the sentence with a blank line.",
                    file=path,
                    line=number,
                )
        yield Columns(path, lines, list(zip(*rows, strict=True)))

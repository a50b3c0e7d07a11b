"""The files of `treewise score`, on either side of `--against`."""

from collections.abc import Sequence
from pathlib import Path

from typer import BadParameter

from treewise.common.errors import TreewiseError

_AGAINST = "--against"
_USAGE = f"Write: treewise score GOLD A1 A2 .. {_AGAINST} B1 B2 .."


def sides(words: Sequence[str]) -> tuple[list[Path], list[Path]]:
    """The files before the first `--against`, and those after it."""
    ours: list[Path] = []
    theirs: list[Path] = []
    side = ours
    for word in words:
        flag, _, value = word.partition("=")
        if flag == _AGAINST:
            side, word = theirs, value
        elif word.startswith("-") and word != "-" and not Path(word).exists():
            raise BadParameter(f"No such option: {flag}")
        side.extend([Path(word)] if word else [])
    if not ours or (side is theirs and not theirs):
        raise TreewiseError(f"{_AGAINST} needs files before it and after it", _USAGE)
    return ours, theirs

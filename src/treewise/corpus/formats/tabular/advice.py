"""Remedies for callers in Python, who pass keywords where the commands take flags."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.tabular.table import TableOptions

_KEYWORDS = (*TableOptions.model_fields, "task", "format", "negative", "metric")
_SWITCHES = ("header", "quoting", "skip_bad_rows", "exact_labels")
_FLAG = re.compile(r"(?i)(pass |as in |else )?--(no-)?([a-z][\w-]*)( '[^']*'| [\w.-]*\w)?")


@contextmanager
def keyword_advice() -> Iterator[None]:
    """Errors in the block say `text_column='review'` for `--text-column review`."""
    try:
        yield
    except TreewiseError as error:
        remedy = _FLAG.sub(_keyword, error.remedy)
        raise type(error)(error.cause, remedy, file=error.file, line=error.line) from None


def _keyword(flag: re.Match[str]) -> str:
    verb, negated, name, following = flag.groups("")
    if (name := name.replace("-", "_")) not in _KEYWORDS:
        return flag[0]
    if name in _SWITCHES:
        return f"{verb}{name}={not negated}{following}"
    if verb and following:
        return f"{verb}{name}={shlex.split(following)[0]!r}"
    return f"{verb}`{name}`{following}"

"""Which column holds what."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from treewise.corpus.formats.tabular.table import Job
from treewise.corpus.formats.tabular.values import folded, is_blank
from treewise.errors import TreewiseError
from treewise.tasks import TASKS

_SPAN_FIELDS = [f"{mark}_{part}" for mark in ("e1", "e2") for part in ("start", "end", "type")]
_DEFAULT_NAMES = {"text": ["text", "text_a"]}


def needed_fields(job: Job) -> list[str]:
    return ["text", *["text_b"] * (job.task == "pair"), *["label"] * job.options.labelled]


def _group_field(job: Job) -> list[str]:
    return ["group"] if job.options.group_column and job.options.labelled else []


def has_spans(task: str) -> bool:
    return any(kind == "span" for kind, _ in TASKS[task].reads)


def flag(field: str) -> str:
    return f"--{field.replace('_', '-')}-column"


def _chosen(job: Job, field: str) -> str | None:
    return getattr(job.options, f"{field}_column", None)


def _key(name: object) -> str:
    return "" if name is None else re.sub(r"[\s_-]+", "_", folded(name))


def _candidates(names: Sequence[object], job: Job) -> dict[str, list[int]]:
    keys = [_key(name) for name in names]
    found = {}
    for field in (
        *needed_fields(job),
        "id",
        *_group_field(job),
        *_SPAN_FIELDS * has_spans(job.task),
    ):
        chosen = _chosen(job, field)
        wanted = [_key(chosen)] if chosen else _DEFAULT_NAMES.get(field, [field])
        exact = [i for i, name in enumerate(names) if chosen and name == chosen]
        if positions := exact or [i for i, key in enumerate(keys) if key in wanted]:
            found[field] = positions
    return found


def named_fields(names: Sequence[object], job: Job) -> set[str]:
    return set(_candidates(names, job))


def named_columns(names: Sequence[object], job: Job) -> dict[str, int]:
    """The position of each field that these names have."""
    found = _candidates(names, job)
    for field, positions in found.items():
        if len(positions) > 1:
            choice = "" if field in _SPAN_FIELDS else f", or choose one with {flag(field)}"
            raise TreewiseError(
                f"the columns {_listed(names[i] for i in positions)} could each be the {field}",
                f"Rename one{choice}.",
            )
    return {field: position for field, [position] in found.items()}


def numbered_columns(width: int, job: Job) -> dict[str, int]:
    """The position of each field that was chosen by its number."""
    numbers = {str(position + 1): position for position in range(width)}
    choices = {
        field: _chosen(job, field) for field in (*needed_fields(job), "id", *_group_field(job))
    }
    return {field: numbers[chosen] for field, chosen in choices.items() if chosen in numbers}


def check_columns(found: dict[str, int], names: Sequence[object], job: Job, more: str = "") -> None:
    for field in (*needed_fields(job), *["id"] * bool(job.options.id_column), *_group_field(job)):
        if field not in found:
            default = "text_a" if (field, job.task) == ("text", "pair") else field
            raise TreewiseError(
                f"there is no column {_chosen(job, field) or default!r} among {_listed(names)}",
                f"Name the right one with {flag(field)}. {more}".rstrip(),
            )
    needed = [found[field] for field in needed_fields(job)]
    if len(set(needed)) < len(needed):
        raise TreewiseError(
            "one column is chosen for two things",
            f"Check {' and '.join(map(flag, needed_fields(job)))}.",
        )
    if "group" in found and found["group"] == found["label"]:
        raise TreewiseError(
            "the label column is also the group column, so no class could be in two splits",
            "Check --group-column.",
        )


def columns_by_content(rows: Sequence[Sequence[object]], job: Job) -> dict[str, int]:
    """For a table without names: the texts in order, and the one column that is much shorter."""
    width = len(rows[0])
    found = numbered_columns(width, job)
    fields = [field for field in needed_fields(job) if field not in found]
    if any(_chosen(job, field) for field in fields):
        return found
    free = [position for position in range(width) if position not in found.values()]
    texts = [field for field in fields if field != "label"]
    if len(free) == len(texts) + 1:
        length = {position: fmean(len(str(row[position])) for row in rows) for position in free}
        label, *others = sorted(free, key=length.__getitem__)
        if all(length[other] >= 2 * length[label] for other in others):
            free.remove(label)
            found |= {"label": label} if "label" in fields else {}
    return found | dict(zip(texts, free, strict=True)) if len(free) == len(texts) else found


def _listed(names: Iterable[object]) -> str:
    shown = [repr(str(name)[:30]) for name in names if not is_blank(name)]
    return ", ".join(shown[:20] + ["..."] * (len(shown) > 20)) or "none"

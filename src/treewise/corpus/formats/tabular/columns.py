"""Which column holds what."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean

from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.corpus.formats.tabular.table import Context
from treewise.corpus.formats.tabular.values import folded, is_blank

MAX_COLUMNS = 5000

_SIDES = {"e1": ("subj", "subject", "head", "entity1"), "e2": ("obj", "object", "tail", "entity2")}
_SPAN_FIELDS = [f"{mark}_{part}" for mark in _SIDES for part in ("start", "end", "type")]
_DEFAULT_NAMES = {"text": ["text", "text_a"]}
# The names that public datasets use. They count only where the default name is absent.
_STEMS = ("sentence", "question", "text", "query", "sent", "s", "q")
_ENDINGS = (("1", "2"), ("_1", "_2"), ("_a", "_b"))
_PAIRS = (
    *((f"{stem}{a}", f"{stem}{b}") for stem in _STEMS for a, b in _ENDINGS),
    *(("premise", "hypothesis"), ("question", "sentence"), ("question", "passage")),
    ("#1_string", "#2_string"),
)  # fmt: skip
_ALIASES = {
    "text": ("sentence", "review", "content", "tweet", "utterance", "文本"),
    "label": ("labels", "gold_label", "is_duplicate", "quality", "relation", "class",
              "category", "sentiment", "polarity", "intent", "target", "标签"),
    **{mark: (f"{mark}_text", *names, f"entity_{mark[1]}") for mark, names in _SIDES.items()},
    **{f"{mark}_{part}": tuple(f"{name}_{part}" for name in names)
       for mark, names in _SIDES.items() for part in ("start", "end", "type")},
}  # fmt: skip
_OF_A_MENTION = {
    "e1": ("e1_text", "mention", "entity", "term", "aspect", "aspect_term"),
    "e1_start": ("start", "from"),
    "e1_end": ("end", "to"),
}


def needed_fields(context: Context) -> list[str]:
    return ["text", *["text_b"] * (context.task == "pair"), *["label"] * context.options.labelled]


def _group_field(context: Context) -> list[str]:
    return ["group"] if context.options.group_column and context.options.labelled else []


def has_spans(task: str) -> bool:
    return any(kind == "span" for kind, _ in TASKS[task].reads)


def flag(field: str) -> str:
    return f"--{field.replace('_', '-')}-column"


def _chosen(context: Context, field: str) -> str | None:
    return getattr(context.options, f"{field}_column", None)


def _key(name: object) -> str:
    return "" if name is None else re.sub(r"[\s_-]+", "_", folded(name))


def _quoted_fields(context: Context) -> list[str]:
    return [f"e{i + 1}" for kind, i in TASKS[context.task].reads if kind == "span"]


def _own_names(field: str, context: Context) -> list[str]:
    return (
        [_key(chosen)]
        if (chosen := _chosen(context, field))
        else _DEFAULT_NAMES.get(field, [field])
    )


def _aliases(field: str, keys: Collection[str], context: Context) -> Collection[str]:
    if _chosen(context, field):
        return ()
    if context.task == "pair" and field.startswith("text"):
        return [pair[field == "text_b"] for pair in _PAIRS if all(name in keys for name in pair)]
    return (_ALIASES | _OF_A_MENTION if context.task == "entity" else _ALIASES).get(field, ())


def is_alias(field: str, name: object, context: Context) -> bool:
    return _key(name) not in (*_own_names(field, context), "") and not _chosen(context, field)


def preferred(first: dict[str, str], later: dict[str, str], context: Context) -> dict[str, str]:
    """Each field's name in the first row that has it, unless only a later row has its own name."""
    own = {field: name for field, name in first.items() if not is_alias(field, name, context)}
    return later | first | {f: n for f, n in later.items() if not is_alias(f, n, context)} | own


def _candidates(names: Sequence[object], context: Context) -> dict[str, list[int]]:
    keys = [_key(name) for name in names]
    spans = [*_SPAN_FIELDS, *_quoted_fields(context)] * has_spans(context.task)
    found = {}
    for field in (*needed_fields(context), "id", *_group_field(context), *spans):
        chosen = _chosen(context, field)
        exact = [i for i, name in enumerate(names) if chosen and name == chosen]
        for wanted in (_own_names(field, context), _aliases(field, keys, context)):
            if positions := exact or [i for i, key in enumerate(keys) if key in wanted]:
                found[field] = positions
                break
    # Beside spans of our own, another's types or words would change what such a file meant.
    if not any(is_alias(f, names[found[f][0]], context) for f in found if f.endswith("_start")):
        beside = ("_type", "e1", "e2") if "e1_start" in found else ("_type",) * ("e1" not in found)
        found = {
            f: p
            for f, p in found.items()
            if not (f.endswith(beside) and is_alias(f, names[p[0]], context))
        }
    return found


def check_width(count: int) -> None:
    if count > MAX_COLUMNS:
        cause = f"the table has {count:,} columns, and the limit is {MAX_COLUMNS:,}"
        raise TreewiseError(cause, "Export only the texts, labels and ids, one example a row.")


def named_fields(names: Sequence[object], context: Context) -> set[str]:
    return set(_candidates(names, context))


def named_columns(names: Sequence[object], context: Context) -> dict[str, int]:
    """The position of each field that these names have."""
    found = _candidates(names, context)
    for field, positions in found.items():
        if len(positions) > 1:
            example = f"{flag(field)} {shlex.quote(str(names[positions[0]]))}"
            choice = "" if field in _SPAN_FIELDS else f", or choose one, as in {example}"
            raise TreewiseError(
                f"the columns {_listed(names[i] for i in positions)} could each be the {field}",
                f"Rename one{choice}.",
            )
    return {field: position for field, [position] in found.items()}


def numbered_columns(width: int, context: Context) -> dict[str, int]:
    """The position of each field that was chosen by its number."""
    numbers = {str(position + 1): position for position in range(width)}
    fields = (*needed_fields(context), "id", *_group_field(context), *_quoted_fields(context))
    choices = {field: _chosen(context, field) for field in fields}
    return {field: numbers[chosen] for field, chosen in choices.items() if chosen in numbers}


def check_columns(
    found: dict[str, int], names: Sequence[object], context: Context, more: str = ""
) -> None:
    chosen = [field for field in ("id", *_quoted_fields(context)) if _chosen(context, field)]
    for field in (*needed_fields(context), *chosen, *_group_field(context)):
        if field not in found:
            default = "text_a" if (field, context.task) == ("text", "pair") else field
            keys = [_key(name) for name in names]
            if context.task == "document" and any({*pair} <= {*keys} for pair in _PAIRS):
                more = "For both of its texts, pass --task pair."
            raise TreewiseError(
                f"there is no column {_chosen(context, field) or default!r} among {_listed(names)}",
                f"Name the right one, as in {flag(field)} {_free(found, names)}. {more}".rstrip(),
            )
    needed = [found[field] for field in needed_fields(context)]
    if len(set(needed)) < len(needed):
        raise TreewiseError(
            "one column is chosen for two things",
            f"Check {' and '.join(map(flag, needed_fields(context)))}.",
        )
    if "group" in found and found["group"] == found["label"]:
        raise TreewiseError(
            "the label column is also the group column, so no class could be in two splits",
            "Check --group-column.",
        )


def columns_by_content(rows: Sequence[Sequence[object]], context: Context) -> dict[str, int]:
    """For a table without names: the texts in order, and the one column that is much shorter."""
    width = len(rows[0])
    found = numbered_columns(width, context)
    fields = [field for field in needed_fields(context) if field not in found]
    if any(_chosen(context, field) for field in fields):
        return found
    free = [position for position in range(width) if position not in found.values()]
    if not found.keys() & _SIDES.keys():
        found |= _quoting_columns(rows, free, context)
        free = [position for position in free if position not in found.values()]
    texts = [field for field in fields if field != "label"]
    if len(free) == len(texts) + 1:
        length = {position: fmean(len(str(row[position])) for row in rows) for position in free}
        label, *others = sorted(free, key=length.__getitem__)
        if all(length[other] >= 2 * length[label] for other in others):
            free.remove(label)
            found |= {"label": label} if "label" in fields else {}
    return found | dict(zip(texts, free, strict=True)) if len(free) == len(texts) else found


def _quoting_columns(
    rows: Sequence[Sequence[object]], free: list[int], context: Context
) -> dict[str, int]:
    """Those that give the spans by their words, which the longest cell of their row then has."""
    fields, texts = _quoted_fields(context), [max(map(str, row), key=len) for row in rows]
    quoting = [
        position
        for position in free
        if fmean(
            str(r[position]).strip() in t != str(r[position])
            for r, t in zip(rows, texts, strict=True)
        )
        > 0.9
    ]
    return (
        dict(zip(fields, quoting, strict=True)) if len(quoting) == len(fields) < len(free) else {}
    )


def _free(found: dict[str, int], names: Sequence[object]) -> str:
    """A column to show in a flag: the last that has no use yet."""
    unused = (name for position, name in enumerate(names) if position not in found.values())
    free = [name for name in unused if _key(name).rpartition("_")[2] not in ("", "id", "idx")]
    is_plain = bool(free) and len(str(free[-1])) <= 30 and str(free[-1]).isprintable()
    return shlex.quote(str(free[-1])) if is_plain else "NAME"


def _listed(names: Iterable[object]) -> str:
    shown = [repr(str(name)[:30]) for name in names if not is_blank(name)]
    return ", ".join(shown[:20] + ["..."] * (len(shown) > 20)) or "none"

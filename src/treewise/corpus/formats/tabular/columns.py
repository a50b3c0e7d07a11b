"""Which column holds what."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean

from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.corpus.formats.tabular.table import GOLD, PREDICTIONS, Context
from treewise.corpus.formats.tabular.values import folded, is_blank

Cells = Sequence[object]
MAX_COLUMNS = 5000

_SIDES = {"e1": ("subj", "subject", "head", "entity1"), "e2": ("obj", "object", "tail", "entity2")}
_SPAN_FIELDS = [f"{mark}_{part}" for mark in _SIDES for part in ("start", "end", "type")]
_PREDICTED = ["prediction", "predictions", "predicted", "pred", "preds", "y_pred",
              "predicted_label", "pred_label", "label_pred", "predicted_class"]  # fmt: skip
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
    if context.task in (GOLD, PREDICTIONS):
        return ["label"]
    texts = ["text", "text_b"] if context.task == "pair" else ["text"]
    return [*texts, "label"] if context.options.labelled else texts


def _optional_fields(context: Context) -> list[str]:
    has_groups = context.options.group_column and context.options.labelled
    fields = ["id", *span_names(context.task), *(["group"] if has_groups else [])]
    return [*fields, "slice"] if context.options.slice_column else fields


def all_fields(context: Context) -> list[str]:
    offsets = _SPAN_FIELDS if span_names(context.task) else []
    return [*needed_fields(context), *_optional_fields(context), *offsets]


def span_names(task: str) -> list[str]:
    reads = TASKS[task].reads if task in TASKS else ()
    return [f"e{index + 1}" for kind, index in reads if kind == "span"]


def flag(field: str) -> str:
    return f"--{field.replace('_', '-')}-column"


def _chosen(context: Context, field: str) -> str | None:
    return getattr(context.options, f"{field}_column", None)


def key_of(name: object) -> str:
    return "" if name is None else re.sub(r"[\s_-]+", "_", folded(name))


def _own_names(field: str, context: Context) -> list[str]:
    if chosen := _chosen(context, field):
        return [key_of(chosen)]
    if (context.task, field) == (PREDICTIONS, "label"):
        return _PREDICTED  # a column `label` beside one of these has the right answers
    return ["text", "text_a"] if field == "text" else [field]


def _aliases(field: str, keys: Collection[str], context: Context) -> Collection[str]:
    if _chosen(context, field):
        return ()
    if context.task == "pair" and field.startswith("text"):
        return [pair[field == "text_b"] for pair in _PAIRS if all(name in keys for name in pair)]
    if (context.task, field) == (PREDICTIONS, "label") and "label" in keys:
        return ["label"]
    return (_ALIASES | _OF_A_MENTION if context.task == "entity" else _ALIASES).get(field, ())


def is_alias(field: str, name: object, context: Context) -> bool:
    return key_of(name) not in (*_own_names(field, context), "") and not _chosen(context, field)


def _candidates(names: Cells, context: Context) -> dict[str, list[int]]:
    keys = [key_of(name) for name in names]
    found = {}
    for field in all_fields(context):
        chosen = _chosen(context, field)
        exact = [i for i, name in enumerate(names) if chosen and name == chosen]
        for wanted in (_own_names(field, context), _aliases(field, keys, context)):
            if positions := exact or [i for i, key in enumerate(keys) if key in wanted]:
                found[field] = positions
                break
    aliased = {field for field in found if is_alias(field, names[found[field][0]], context)}
    by_words_alone = "e1" in found and "e1_start" not in found
    if by_words_alone or aliased & {"e1_start", "e2_start"}:
        return found
    # Beside spans of our own, another's types or words would change what such a file meant.
    foreign = aliased & {"e1_type", "e2_type", *(_SIDES if "e1_start" in found else ())}
    return {field: positions for field, positions in found.items() if field not in foreign}


def check_width(count: int) -> None:
    if count > MAX_COLUMNS:
        cause = f"the table has {count:,} columns, and the limit is {MAX_COLUMNS:,}"
        raise TreewiseError(cause, "Export only the texts, labels and ids, one example a row.")


def named_fields(names: Cells, context: Context) -> set[str]:
    return set(_candidates(names, context))


def named_columns(names: Cells, context: Context) -> dict[str, int]:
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
    fields = (*needed_fields(context), *_optional_fields(context))
    choices = {field: _chosen(context, field) for field in fields}
    return {field: numbers[chosen] for field, chosen in choices.items() if chosen in numbers}


def check_columns(
    found: dict[str, int], names: Cells, rows: Sequence[Cells], context: Context, more: str = ""
) -> None:
    """`rows` are a sample, by which a column is suggested for a missing one."""
    chosen = [field for field in _optional_fields(context) if _chosen(context, field)]
    for field in (*needed_fields(context), *chosen):
        if field not in found:
            default = "text_a" if (field, context.task) == ("text", "pair") else field
            keys = [key_of(name) for name in names]
            if context.task == "document" and any({*pair} <= {*keys} for pair in _PAIRS):
                more = "For both of its texts, pass --task pair."
            first, *others = _fitting(field, found, names, rows, context) or ["NAME"]
            example = f"{flag(field)} {shlex.quote(first)}"
            if others:
                example = f"{flag(field)} NAME. Of these, {_listed([first, *others])} hold classes"
            raise TreewiseError(
                f"there is no column {_chosen(context, field) or default!r} among {_listed(names)}",
                f"Name the right one, as in {example}. {more}".rstrip(),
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


def columns_by_content(rows: Sequence[Cells], context: Context) -> dict[str, int]:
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


def _quoting_columns(rows: Sequence[Cells], free: list[int], context: Context) -> dict[str, int]:
    """Those that give the spans by their words, which the longest cell of their row then has."""
    fields, texts = span_names(context.task), [max(map(str, row), key=len) for row in rows]

    def quotes(position: int) -> bool:
        cells = zip((str(row[position]) for row in rows), texts, strict=True)
        return fmean(cell != text and cell.strip() in text for cell, text in cells) > 0.9

    if len(quoting := list(filter(quotes, free))) == len(fields) < len(free):
        return dict(zip(fields, quoting, strict=True))
    return {}


def _fitting(
    field: str, found: dict[str, int], names: Cells, rows: Sequence[Cells], context: Context
) -> list[str]:
    """The unused columns that hold such values."""
    texts, classes = {}, []
    for position, name in enumerate(map(str, names)):
        cells = [str(r[position]) for r in rows if position < len(r) and not is_blank(r[position])]
        is_id = key_of(name).rpartition("_")[2] in ("", "id", "idx", "index")
        if position in found.values() or not cells or is_id or not _is_name(name):
            continue
        if 1 < len(set(cells)) <= len(cells) / 2 and max(map(len, cells)) <= 50:
            classes.append(name)
        elif key_of(name) not in ("label", *_ALIASES["label"]):
            texts[name] = fmean(map(_letters, cells))
    if field.startswith("text"):
        # Of two texts, the first is the one that stands first.
        wordy = [name for name in texts if texts[name] > max(texts.values()) / 4]
        return wordy[:1] if context.task == "pair" else sorted(wordy, key=texts.__getitem__)[-1:]
    return classes if field == "label" else []


def _is_name(cell: str) -> bool:
    return len(cell) <= 30 and cell.isprintable()


def _letters(cell: str) -> int:
    """Without those of addresses and codes."""
    return sum(map(str.isalpha, re.sub(r"(?a)(?<!\S)[!-~]*[\d/@_][!-~]*", "", cell)))


def _listed(names: Iterable[object]) -> str:
    shown = [repr(str(name)[:30]) for name in names if not is_blank(name)]
    return ", ".join(shown if len(shown) <= 20 else [*shown[:20], "..."]) or "none"

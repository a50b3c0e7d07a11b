"""Where a row's spans are: by marks in its text, by offsets, or by the spans' own words."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product

from treewise.common.errors import TreewiseError
from treewise.corpus.formats.marks import PLACEHOLDER, has_marks, unmarked, with_usual_marks
from treewise.corpus.formats.offsets import COUNTINGS, aligned, cuts_a_word, squeezed
from treewise.corpus.formats.tabular.columns import span_names
from treewise.corpus.formats.tabular.table import Context
from treewise.corpus.formats.tabular.values import folded, is_blank, offset_of, string_of
from treewise.corpus.records import Span
from treewise.corpus.repair import REPAIRED, normalized, repaired

Values = Mapping[str, object]
Spans = dict[str, Span]
_NAMES = ("e1", "e2")
_FEWEST_ROWS = 3  # that can show how a file counts
_MOST_OCCURRENCES = 100
_IF_MEANT = "If the spans are meant to cut words, pass --offsets characters."


def spans_of(stored: str, values: Values, context: Context, id: str) -> tuple[str, Spans]:
    """The text without marks, and by name its spans."""
    if has_marks(stored):
        return unmarked(stored)
    spans, quotes = _offsets(values), _quotes(values)
    if PLACEHOLDER in stored and quotes.keys() == {"e1"}:
        before, *rest = stored.split(PLACEHOLDER)
        return quotes["e1"].join([before, *rest]), {"e1": (len(before), len(before + quotes["e1"]))}
    if not spans and not quotes:
        return unmarked(with_usual_marks(stored, len(span_names(context.task))))
    if not spans:
        return _by_words(stored, quotes, context, id)
    if counting := context.options.offsets:
        return stored, _converted(stored, spans, counting)
    if all(name in quotes and _occurrences(stored, quotes[name]) for name in spans):
        found = {name: _realigned(stored, span, quotes[name]) for name, span in spans.items()}
        if found != spans:
            context.count("rows whose offsets were realigned to the quoted text", id)
        return stored, found
    for name in spans.keys() & quotes.keys():
        if not _occurrences(stored, quotes[name]):  # perhaps they are a full name
            if cuts_a_word(stored, spans[name]):
                cause = f"the text does not have {quotes[name][:40]!r}, and its offsets cut a word"
                raise TreewiseError(cause, f"Correct them. {_IF_MEANT}")
            context.count("spans whose quoted words the text lacks, read by their offsets", id)
    return _by_offsets(stored, spans)


def _offsets(values: Values) -> Spans:
    spans = {}
    for name in _NAMES:
        fields = f"{name}_start", f"{name}_end"
        if not all(is_blank(values.get(field)) for field in fields):
            start, end = (offset_of(values.get(field), field) for field in fields)
            spans[name] = start, end
    return spans


def _quotes(values: Values) -> dict[str, str]:
    given = (name for name in _NAMES if isinstance(values.get(name), str | int | float))
    return {
        n: normalized(string_of(values[n], n)).strip() for n in given if not is_blank(values[n])
    }


def _converted(text: str, spans: Spans, counting: str) -> Spans:
    return {name: COUNTINGS[counting].to_characters(text, span) for name, span in spans.items()}


def _occurrences(text: str, quote: str) -> list[Span]:
    """Whole words before parts of words, and the same letter case before any."""
    pattern = r"\s*".join(map(re.escape, quote.split()))
    found = [[m.span() for m in re.finditer(pattern, text, flags)] for flags in (0, re.IGNORECASE)]
    whole = [[span for span in spans if not cuts_a_word(text, span)] for spans in found]
    return next(filter(None, whole + found), [])


def _by_words(stored: str, quotes: dict[str, str], context: Context, id: str) -> tuple[str, Spans]:
    """A relation holds between entities, so of their mentions the nearest two will do."""
    if (text := repaired(stored)) != normalized(stored):
        context.count(REPAIRED, id)
    found = {name: _occurrences(text, repaired(quote)) for name, quote in quotes.items()}
    for name, places in found.items():
        if not places:
            cause = f"the text does not have {name}, {quotes[name][:40]!r}"
            raise TreewiseError(cause, "Write it as it stands there, or give its offsets.")
        if len(places) > 1 and context.task != "relation":
            raise TreewiseError(
                f"{quotes[name][:40]!r} occurs more than once, and nothing says which is meant",
                f"Mark it as <{name}>..</{name}>, or give {name}_start and {name}_end.",
            )
    if any(len(places) > 1 for places in found.values()):
        context.count("rows where an entity occurs more than once, and the nearest is taken", id)

    def distance(spans: Sequence[Span]) -> tuple[bool, int]:
        gap = max(start for start, _ in spans) - min(end for _, end in spans)
        return gap < 0, gap

    choices = product(*(places[:_MOST_OCCURRENCES] for places in found.values()))
    return text, dict(zip(found, min(choices, key=distance), strict=True))


def _realigned(text: str, span: Span, quote: str) -> Span:
    wanted = squeezed(folded(quote))
    if moved := aligned(text, [span], lambda found: squeezed(folded(found)) == wanted, shifts=()):
        return moved[0]
    places = _occurrences(text, quote)
    # The quoted text may be a shorter name of what the offsets cover.
    if _is_whole_words(text, span) and any(span[0] <= a and b <= span[1] for a, b in places):
        return span
    return min(places, key=lambda place: abs(place[0] - span[0]))


def _by_offsets(stored: str, spans: Spans) -> tuple[str, Spans]:
    # Saving a file can split accents off and lengthen line ends after the offsets were counted.
    for text in (stored, normalized(stored)):
        if all(_is_whole_words(text, span) for span in spans.values()):
            return text, spans
    if "\r\n" in stored[: max(end for _, end in spans.values())]:
        raise TreewiseError(
            "the offsets could count a CRLF line end as one character or as two",
            "Pass --offsets lf if they count one, or --offsets characters if two.",
        )
    cut = [span for span in spans.values() if cuts_a_word(stored, span)]
    if _fit(stored, spans, "utf-16") and _converted(stored, spans, "utf-16") != spans:
        if not _fit(stored, spans, "characters"):
            raise _miscounted("the offsets cut words", "utf-16")
        raise TreewiseError(
            "the offsets could count an emoji as one character or as two",
            "Pass --offsets utf-16 if they come from a browser, as those of doccano and Label "
            "Studio do, or else --offsets characters.",
        )
    if all(_is_whole_words(repaired(stored), span) for span in spans.values()):
        remedy = "They fit it without its escapes and tags: give the text as it was marked."
        raise TreewiseError("the offsets miss the words of the text", f"{remedy} {_IF_MEANT}")
    if len(cut) > 1:
        raise _miscounted("the offsets of both spans cut words", None)
    return stored, spans


def _is_whole_words(text: str, span: Span) -> bool:
    def inside_word(offset: int) -> bool:
        around = text[offset - 1 : offset + 1]
        return len(around) == 2 and all(c.isalnum() or unicodedata.combining(c) for c in around)

    is_trimmed = len(text[slice(*span)].strip()) == span[1] - span[0]
    return is_trimmed and not any(map(inside_word, span))


def _fit(text: str, spans: Spans, counting: str) -> bool:
    return all(
        0 <= span[0] < span[1] <= len(text) and not cuts_a_word(text, span)
        for span in _converted(text, spans, counting).values()
    )


def check_counting(sample: Iterable[Values], context: Context) -> None:
    """One span may well be part of a word. If most are, the file counts in another way."""
    rows = []
    for values in sample:
        with suppress(TreewiseError):  # it is told when the row is read
            text, spans = string_of(values.get("text"), "text"), _offsets(values)
            quoted = [name for name, quote in _quotes(values).items() if _occurrences(text, quote)]
            if spans.keys() - quoted and not has_marks(text):
                rows.append((text, spans))
    if context.options.offsets or len(rows) < _FEWEST_ROWS:
        return
    sound = sum(any(_fit(t, spans, "characters") for t in (s, normalized(s))) for s, spans in rows)
    if 2 * sound < len(rows):
        fitting = {name: sum(_fit(*row, name) for row in rows) for name in COUNTINGS}
        best = max(fitting, key=fitting.__getitem__)
        cause = f"the offsets cut words in {len(rows) - sound} of the first {len(rows)} rows"
        raise _miscounted(cause, best if fitting[best] >= 0.9 * len(rows) else None)


def _miscounted(cause: str, likely: str | None) -> TreewiseError:
    if likely is None:
        rule = "They must count characters from 0, with the end not included."
        return TreewiseError(cause, f"{rule} {_IF_MEANT}")
    remedy = f"They seem to {COUNTINGS[likely].described}: pass --offsets {likely}. {_IF_MEANT}"
    return TreewiseError(cause, remedy)

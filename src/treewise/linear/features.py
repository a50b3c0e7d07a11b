"""The features of a question, as blocks of strings. Each block is normalised on its own."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache

from treewise.components.lessons import Question

Blocks = list[list[str]]
Span = tuple[int, int]

# Scripts without spaces (Thai, kana, Han) have a token for each character.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
TOKEN = re.compile(rf"(?:(?<!\S)')?[^\W{UNSPACED}]+(?:['’-][^\W{UNSPACED}]+)*|\S")
REACH = 30  # words read of a span or a gap: a long text can have very many questions


@lru_cache(maxsize=16)  # the questions about a text come together
def _tokens(text: str) -> tuple[list[str], list[int], list[int]]:
    """The lower-cased words, their starts and their ends."""
    # A lone surrogate cannot be hashed. "?" takes its place, so the offsets hold.
    found = list(TOKEN.finditer(text.encode(errors="replace").decode()))
    return [m[0].lower() for m in found], [m.start() for m in found], [m.end() for m in found]


def _locate(question: Question) -> tuple[list[str], list[Span]]:
    """The words, and the spans as positions in them."""
    words, starts, ends = _tokens(question.texts[0])
    return words, [(bisect_right(ends, a), bisect_left(starts, b)) for a, b in question.spans]


def _at(words: Sequence[str], position: int) -> str:
    return words[position] if 0 <= position < len(words) else ""


def _clip(words: list[str], first: int, end: int) -> list[str]:
    if end - first <= REACH:
        return words[first:end]
    return words[first : first + REACH // 2] + words[end - REACH // 2 : end]


def _size(count: int) -> int:
    return count if count < 5 else count.bit_length() + 2


def _grams(words: Sequence[str], longest: int = 2) -> list[str]:
    sizes = range(1, longest + 1)
    return [" ".join(words[i : i + n]) for n in sizes for i in range(len(words) - n + 1)]


def _characters(words: Sequence[str]) -> list[str]:
    padded = [f" {word} " for word in words if len(word) > 1]
    return [w[i : i + n] for w in padded for n in (3, 4, 5) for i in range(len(w) - n + 1)]


def _document(question: Question) -> Blocks:
    words = _tokens(question.texts[0])[0]
    line = " ".join(words)  # runs that cross words: in Chinese there are few others
    runs = [line[i : i + n] for n in (3, 4, 5) for i in range(len(line) - n + 1)]
    return [_grams(words), runs]


def _pair(question: Question) -> Blocks:
    one, other = (_tokens(text)[0] for text in question.texts)
    blocks, overlap = [], []
    views = [(words, _grams(["", *words, ""], 3), _characters(words)) for words in (one, other)]
    for kind, (left, right) in enumerate(zip(*views, strict=True)):
        a, b = set(left), set(right)
        blocks += [list(a & b), list(a ^ b)]
        # A feature for each tenth reached lets a linear model bend.
        for side, whole in enumerate(sorted((len(a), len(b), len(a | b)))):
            tenths = 10 * len(a & b) // max(whole, 1)
            overlap += [f"{kind} {side} {step} {step <= tenths}" for step in range(1, 11)]
    fewer, more = sorted(_size(len(set(a) - set(b))) for a, b in ((one, other), (other, one)))
    overlap += [f"fewer {fewer}", f"more {more}", f"both {fewer} {more}"]
    return [*blocks, overlap]


def _spans(question: Question) -> Blocks:
    words, spans = _locate(question)
    blocks, edges = [], []
    for side, (first, end) in enumerate(spans):
        own = _clip(words, first, end)
        blocks += [_grams(["", *own, ""]), _characters(own[-3:])]
        written = question.texts[0][slice(*question.spans[side])]
        edges += [f"{side} size {_size(end - first)}", f"{side} capital {written[:1].isupper()}"]
        around = (first - 2, first - 1, first, end - 1, end, end + 1)
        edges += [f"{side} {place} {_at(words, i)}" for place, i in enumerate(around)]
    if len(spans) == 2:
        order = spans[0] < spans[1]
        between = _clip(words, min(spans)[1], max(spans)[0])
        a, b = (_clip(words, *span) for span in spans)
        blocks += [
            [f"{order} {side} {gram}" for side in (0, 1) for gram in blocks[2 * side]],
            [f"{order} {gram}" for gram in _grams(["", *between, ""], 3)],
            [f"{order} {gram}" for gram in _characters(between)],
            [
                *_link(words, *spans),
                f"same {a == b} {a[-1:] == b[-1:]} {_size(len(set(a) & set(b)))}",
                f"heads {a[-1:]} {b[-1:]}",
            ],
        ]
    return [*blocks, edges]


def _link(words: list[str], anchor: Span, span: Span) -> list[str]:
    """How a span stands to a predicate, or to another span. Cheap: `srl` asks millions of times."""
    first, end = span
    if first < anchor[1] and anchor[0] < end:
        return [f"overlap {first < anchor[0]} {end > anchor[1]} {span == anchor}"]
    side, gap = ("<", (end, anchor[0])) if first < anchor[0] else (">", (anchor[1], first))
    place = f"{side}{_size(gap[1] - gap[0])}"
    verb, size = _at(words, anchor[1] - 1), _size(end - first)
    lead, follow = _at(words, anchor[0] - 1), _at(words, anchor[1])
    opening, closing = _at(words, first), _at(words, end - 1)
    before, after = _at(words, first - 1), _at(words, end)
    between = words[gap[0] : min(gap[1], gap[0] + 8)]
    return [
        f"a{place} {size}",
        f"b{place} {verb}",
        f"c{place} {opening}",
        f"d{side} {opening} {size > 1}",
        f"e{side} {closing} {size > 1}",
        f"f{side} {before}",
        f"g{side} {after}",
        f"h{place} {before}",
        f"i{place} {after}",
        f"j{place} {lead}",
        f"k{place} {follow}",
        f"l{side} {verb} {opening}",
        f"m{side} {verb} {closing}",
        f"n{side} {lead} {verb[-2:]}",
        f"o{side} {before} {opening}",
        f"p{side} {closing[-2:]} {after}",
        f"q{side} {opening[-3:]} {size > 1}",
        f"r{side} {verb[:4]}",
        f"s{side} {opening} {_at(words, first + 1) if size > 1 else ''}",
        f"t{place} {verb[-2:]} {size > 1}",
        f"u{side} {' '.join(between) if len(between) < 4 else 'far'}",
        *(f"v{side} {word}" for word in between),
    ]


def _argument(question: Question) -> Blocks:
    words, spans = _locate(question)
    return [_link(words, *spans)]


def extractor(task: str) -> Callable[[Question], Blocks]:
    return {"document": _document, "pair": _pair, "srl": _argument}.get(task, _spans)

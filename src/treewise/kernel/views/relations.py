"""The views of two spans in one text: a relation, a role or a coreference."""

from treewise.corpus.records import ROOT, Span
from treewise.kernel.readings import Array, Reading, unit
from treewise.kernel.views.blocks import (
    Block,
    arc,
    at,
    grams,
    letters,
    marked,
    shapes,
    size,
    word_class,
)
from treewise.kernel.views.mentions import REACH, around, faded, family, tag_edges


def core(text: Reading, one: Span, other: Span) -> list[Block]:
    return [text.sum(range(*one)), _topic(text, one, other)]


def words(text: Reading, one: Span, other: Span) -> list[Block]:
    between = [text.words[word] for word in _between(one, other)]
    first, second = unit(text.sum(range(*one))), unit(text.sum(range(*other)))
    return [
        letters(text.words[slice(*one)][-3:]),
        letters(text.words[slice(*other)][-3:]),
        marked(_order(one, other), grams(["", *between, ""], 3)),
        _link(text, one, other),
        first - second,
        first * second,
        text.vectors[other[0]],
    ]


def vectors(text: Reading, one: Span, other: Span) -> list[Block]:
    between = _between(one, other)
    first, second = text.sum(range(*one)), text.sum(range(*other))
    left, right = _outside(text, one, other)
    return [
        first,
        second,
        first * second,
        text.vectors[other[0]],
        text.sum(between),
        text.sum(between[:2] + between[-3:]),
        faded(text.vectors, left) + faded(text.vectors, right),
        _topic(text, one, other),
        marked(_order(one, other), grams(["", *shapes(text, between), ""], 3)),
    ]


def tags(text: Reading, one: Span, other: Span) -> list[Block]:
    order, between = _order(one, other), _between(one, other)
    return [
        text.sum(range(*one)),
        text.sum(range(*other)),
        text.sum(word for word in between if word_class(text.tags[word]) == "verb"),
        marked(order, grams(["", *(text.tags[word] for word in between), ""], 3)),
        marked(f"1{order}", tag_edges(text, one)) + marked(f"2{order}", tag_edges(text, other)),
    ]


def tree(text: Reading, one: Span, other: Span) -> list[Block]:
    start, end = text.head_of(one), text.head_of(other)
    up, top, down = text.path(start, end)
    steps = [f"up {arc(text, i)}" for i in up] + [f"down {arc(text, i)}" for i in down]
    inner = _clipped([word for word in (*up, top, *down) if word not in (start, end, ROOT)])
    return [
        text.vectors[start],
        text.vectors[end],
        text.sum(inner),
        [*grams(["", *_clipped(steps), ""], 3), " ".join(steps), f"size {size(len(steps))}"],
        [*grams(["", *(text.words[word] for word in inner), ""], 2), f"top {at(text.words, top)}"],
        marked(1, family(text, start)) + marked(2, family(text, end)),
    ]


def _order(one: Span, other: Span) -> str:
    if one[0] < other[1] and other[0] < one[1]:
        return f"overlap {one[0] < other[0]} {one[1] < other[1]}"
    return "<" if one < other else ">"


def _between(one: Span, other: Span) -> list[int]:
    return _clipped(list(range(min(one[1], other[1]), max(one[0], other[0]))))


def _outside(text: Reading, one: Span, other: Span) -> tuple[range, range]:
    return around(text, (min(one[0], other[0]), max(one[1], other[1])), REACH)


def _topic(text: Reading, one: Span, other: Span) -> Array:
    left, right = _outside(text, one, other)
    return text.content[[*left, *range(*one), *_between(one, other), *range(*other), *right]].sum(0)


def _clipped(items: list) -> list:
    return items if len(items) <= REACH else items[: REACH // 2] + items[-REACH // 2 :]


def _link(text: Reading, one: Span, other: Span) -> list[str]:
    """How the two spans stand to each other."""
    order, between = _order(one, other), _between(one, other)
    first, second = (text.words[slice(*span)] for span in (one, other))
    stops = sum(not text.words[word].isalnum() for word in between)
    return [
        order,
        f"{order} gap {size(len(between))}",
        f"{order} stops {size(stops)}",
        f"{order} before {at(text.words, one[0] - 1)}",
        f"{order} opens {second[0]}",
        f"same {first == second} {first[-1] == second[-1]} {size(len({*first} & {*second}))}",
    ]

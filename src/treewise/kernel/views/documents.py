"""The views of a whole text."""

import numpy as np

from treewise.kernel.readings import Reading
from treewise.kernel.views.blocks import (
    Block,
    arc_shapes,
    at,
    grams,
    letters,
    shapes,
    word_class,
)


def core(text: Reading) -> list[Block]:
    return [text.content.sum(axis=0), letters(text.words), _shapes(text)]


def words(text: Reading) -> list[Block]:
    return [grams(["", *text.words, ""], 2), letters(text.words)]


def vectors(text: Reading) -> list[Block]:
    early = np.linspace(1, 0, len(text.words), dtype=np.float32) ** 2
    return [
        text.vectors.sum(axis=0),
        np.linalg.norm(text.content, axis=1) @ text.content,
        early @ text.content,
        _shapes(text),
    ]


def tags(text: Reading) -> list[Block]:
    classes = [word_class(tag) for tag in text.tags]
    return [
        grams(["", *text.tags, ""], 3),
        text.sum(word for word, name in enumerate(classes) if name == "noun"),
        text.sum(word for word, name in enumerate(classes) if name == "adjective"),
    ]


def tree(text: Reading) -> list[Block]:
    height = 0.6 ** np.array(text.depths, np.float32)
    return [
        height @ text.vectors,
        arc_shapes(text),
        [f"{at(text.words, h)} {word}" for word, h in zip(text.words, text.heads, strict=True)],
    ]


def _shapes(text: Reading) -> list[str]:
    return grams(["", *shapes(text, range(len(text.words))), ""], 3)

"""Words as spaCy's tokenizer splits them, for a model that runs without a parser."""

import json
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from treewise.corpus.records import Text
from treewise.parsing.base import tidy
from treewise.parsing.plain import tokenize
from treewise.parsing.spacy_models import default_pipeline, has_pipeline, spacy_pipeline_folder

if TYPE_CHECKING:
    from spacy.language import Language

_WITH_OWN_TOKENIZER = ("zh", "ko")  # their pipelines do not use the language's default


def only_words(text: Text, language: str) -> Text:
    """The text's own tokens if it has any, with placeholders for all that a parser would give."""
    text = Text(text.raw, tokens=text.tokens)
    if text.tokens is None and has_pipeline(language):
        words = (word for word in _tokenizer(language)(tidy(text.raw)) if not word.is_space)
        text = replace(text, tokens=tuple((word.idx, word.idx + len(word)) for word in words))
    return tokenize(text, language)


@cache
def _tokenizer(language: str) -> "Language":
    import spacy

    if language not in _WITH_OWN_TOKENIZER:
        return spacy.blank(language)
    folder = spacy_pipeline_folder(default_pipeline(language))
    components = json.loads((folder / "meta.json").read_bytes())["components"]
    return spacy.load(folder, exclude=[*components, "vocab"])

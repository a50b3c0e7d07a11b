"""Stanza's neural pipeline: tags, entities, dependencies and constituents in many languages."""

import json
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.config import data
from treewise.corpus.brackets import parse_brackets
from treewise.corpus.records import Text
from treewise.corpus.sentences import sentence_of
from treewise.corpus.trees import UNKNOWN
from treewise.parsing.sentences import SentenceParser, Token
from treewise.parsing.stanza_models import install, processors

_SPLITTING = {"tokenize", "mwt"}


def describe(settings: data.Parser, language: str) -> str:
    package = settings.options.get("package", "default")
    return f"Stanza {Path(settings.model).name or f'{language}_{package}'} {version('stanza')}"


class Parser(SentenceParser):
    def __init__(self, settings: data.Parser, language: str, threads: int) -> None:
        folder = install(settings, language)

        import stanza
        import torch

        super().__init__(language, settings.constituents)
        torch.set_num_threads(threads)
        arguments = {"use_gpu": False, "logging_level": "ERROR"}
        arguments |= {key: _typed(value) for key, value in settings.options.items()}
        arguments |= {"processors": ",".join(processors(folder, settings, language))}
        try:
            self._pipeline = stanza.Pipeline(
                language, str(folder), download_method=None, **arguments
            )
        except Exception as error:  # its own errors share no base class with torch's
            raise TreewiseError(
                f"Stanza cannot load its models: {' '.join(str(error).split())}",
                "Check the parser's options, or replace the models.",
                file=folder,
            ) from None

    def _segment(self, raws: Sequence[str]) -> list[list[Token]]:
        return [
            [
                Token(
                    (token.start_char, token.end_char),
                    tuple(word.text for word in token.words),
                    opens_sentence=token is sentence.tokens[0],
                )
                for sentence in document.sentences
                for token in sentence.tokens
            ]
            for document in self._pipeline.bulk_process(raws, processors=_SPLITTING)
        ]

    def _analyse(self, sentences: Sequence[Sequence[str]]) -> list[Text]:
        from stanza import Document

        document = Document(
            [[{"id": id, "text": word} for id, word in enumerate(words, 1)] for words in sentences]
        )
        self._pipeline(document, processors=set(self._pipeline.processors) - _SPLITTING)
        return list(map(self._read, document.sentences))

    def _read(self, sentence: Any) -> Text:
        words = sentence.words
        entities = [re.sub(r"^[BIES]-", "", token.ner) for token in sentence.tokens if token.ner]
        return sentence_of(
            [word.text for word in words],
            pos=tuple(self._tag(word.xpos, word.upos) or UNKNOWN for word in words),
            heads=tuple(word.head - 1 for word in words),
            deprels=tuple(word.deprel for word in words),
            ner=tuple(entities) or None,
            tree=parse_brackets(str(sentence.constituency))[1] if self.constituents else None,
        )


def _typed(option: str) -> Any:
    """`"true"` and `"32"` as Stanza wants them."""
    try:
        return json.loads(option)
    except ValueError:
        return option

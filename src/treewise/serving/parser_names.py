"""A parser in one word, as flags name it: `spacy`, `spacy:MODEL`, `stanza-constituents`."""

import re

from treewise.common.errors import TreewiseError
from treewise.config.data import Parser

_NAME = re.compile(r"(spacy|corenlp|stanza)(-constituents)?(?::(.+))?")


def parser_named(name: str) -> Parser:
    if not (parts := _NAME.fullmatch(name)):
        raise TreewiseError(
            f"there is no parser {name!r}",
            "Give spacy, corenlp, stanza, corenlp-constituents or stanza-constituents. "
            "A model's name or folder may follow a colon, as in spacy:en_core_web_lg.",
        )
    kind, constituents, model = parts.groups("")
    return Parser.model_validate({"kind": kind, "model": model, "constituents": bool(constituents)})


def name_of_parser(parser: Parser) -> str:
    kind = f"{parser.kind}-constituents" if parser.constituents else parser.kind
    return f"{kind}:{parser.model}" if parser.model else kind

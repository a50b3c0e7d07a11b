"""Stanford CoreNLP: tags, entities, dependencies and constituents, in English and Chinese.

One process splits texts and another analyses sentences, so given tokens pass through unchanged.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.config import data
from treewise.corpus.brackets import parse_brackets
from treewise.corpus.records import Text
from treewise.corpus.sentences import sentence_of
from treewise.parsing.corenlp_jars import VERSION, check_models, class_path, find_java
from treewise.parsing.corenlp_process import CoreNLPProcess
from treewise.parsing.sentences import SentenceParser, Token

_MODELS = "edu/stanford/nlp/models"
# Shift-reduce constituency parsers: the default one runs out of memory on long sentences.
_LANGUAGES = {
    "en": {
        "tokenize.options": "untokenizable=allKeep",
        "pos.model": f"{_MODELS}/pos-tagger/english-left3words-distsim.tagger",
        "depparse.model": f"{_MODELS}/parser/nndep/english_UD.gz",
        "parse.model": f"{_MODELS}/srparser/englishSR.ser.gz",
    },
    "zh": {
        "props": "StanfordCoreNLP-chinese.properties",
        "pos.model": f"{_MODELS}/pos-tagger/chinese-distsim.tagger",
        "depparse.model": f"{_MODELS}/parser/nndep/UD_Chinese.gz",
        "parse.model": f"{_MODELS}/srparser/chineseSR.ser.gz",
    },
}
_DEFAULTS = {
    "annotators": "tokenize,pos,lemma,ner,depparse",
    "ner.applyFineGrained": "false",
    "ner.buildEntityMentions": "false",
    "ner.useSUTime": "false",
    "parse.buildgraphs": "false",
}


def install(settings: data.Parser, language: str) -> list[Path]:
    properties = _properties(settings, language)
    find_java()
    annotators = properties["annotators"].split(",")
    if language == "zh":
        classifiers = ["models-chinese"]
    else:
        classifiers = ["models", *(["models-english"] if "parse" in annotators else [])]
    entries = class_path(settings.model, classifiers)
    models = (properties.get(f"{annotator}.model") for annotator in annotators)
    check_models((model for names in models if names for model in names.split(",")), entries)
    return entries


def describe(settings: data.Parser, language: str) -> str:
    home = os.environ.get("CORENLP_HOME")
    version = f"({Path(home).name})" if home else VERSION
    return f"CoreNLP {Path(settings.model).name or language} {version}"


def _properties(settings: data.Parser, language: str) -> dict[str, str]:
    if language not in _LANGUAGES:
        raise TreewiseError(
            f"CoreNLP is set up for en and zh, not for {language!r}",
            "Set the parser's kind to spacy or stanza.",
        )
    properties = _DEFAULTS | _LANGUAGES[language] | settings.options
    annotators = properties["annotators"].replace(",", " ").split()
    if not {"tokenize", "pos", "depparse"} <= set(annotators):
        raise TreewiseError(
            "CoreNLP's annotators must include tokenize, pos and depparse", "Add them."
        )
    if settings.constituents and "parse" not in annotators:
        annotators.append("parse")
    return properties | {"annotators": ",".join(annotators)}


class Parser(SentenceParser):
    _batch_characters = 0  # batches gain nothing, and finding a bad text in one restarts Java

    def __init__(self, settings: data.Parser, language: str, threads: int) -> None:
        super().__init__(language, settings.constituents)
        entries, properties = install(settings, language), _properties(settings, language)
        splitting = properties | {"annotators": "tokenize"}
        analysing = properties | {"tokenize.whitespace": "true", "ssplit.isOneSentence": "true"}
        self._splitter = CoreNLPProcess(find_java(), entries, splitting, threads)
        self._analyser = CoreNLPProcess(find_java(), entries, analysing, threads)

    def _segment(self, raws: Sequence[str]) -> list[list[Token]]:
        return list(map(self._tokens, raws))

    def _tokens(self, raw: str) -> list[Token]:
        # Java counts UTF-16 units, two for a character beyond the BMP.
        units = list(accumulate((1 + (character > "\uffff") for character in raw), initial=0))
        tokens = []
        # The Chinese segmenter loses its place at a control character.
        for sentence in self._splitter.annotate(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", raw)):
            for token in sentence["tokens"]:
                start = bisect_left(units, token["characterOffsetBegin"])
                end = bisect_left(units, token["characterOffsetEnd"])
                tokens.append(Token((start, end), (token["word"],), token["index"] == 1))
        return tokens

    def _analyse(self, sentences: Sequence[Sequence[str]]) -> list[Text]:
        return [self._read(*self._analyser.annotate(" ".join(words))) for words in sentences]

    def _read(self, sentence: dict[str, Any]) -> Text:
        tokens = sentence["tokens"]
        arcs = sorted(sentence["basicDependencies"], key=lambda arc: arc["dependent"])
        tree = None
        if self.constituents:
            if sentence.get("parse", "(X").startswith("(X"):
                raise ValueError("CoreNLP found no constituency tree")
            _, tree = parse_brackets(sentence["parse"])
        return sentence_of(
            [token["word"] for token in tokens],
            pos=tuple(token["pos"] for token in tokens),
            heads=tuple(arc["governor"] - 1 for arc in arcs),
            deprels=tuple(arc["dep"] for arc in arcs),
            ner=tuple(token["ner"] for token in tokens) if "ner" in tokens[0] else None,
            tree=tree,
        )

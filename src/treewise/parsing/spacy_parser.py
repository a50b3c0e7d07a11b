"""spaCy: tags, entities and dependencies."""

import json
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.config import data
from treewise.corpus.records import ROOT, Text
from treewise.parsing.base import Backend, parser_words, tidy
from treewise.parsing.plain import NO_ENTITY
from treewise.parsing.spacy_models import default_pipeline, spacy_pipeline_folder

if TYPE_CHECKING:
    from spacy.tokens import Doc

# Without lemmatizers, Russian and Ukrainian need no further package.
_UNUSED_COMPONENTS = ["lemmatizer", "trainable_lemmatizer", "senter"]


def install(settings: data.Parser, language: str) -> Path:
    if settings.constituents or settings.options:
        raise TreewiseError(
            "spaCy gives no constituents and takes no options",
            "Remove these settings, or set the parser's kind to corenlp or stanza.",
        )
    if language == "ja" and not find_spec("sudachipy"):
        raise UnavailableError(
            "Japanese needs the word segmenter Sudachi",
            "Run `pip install sudachipy sudachidict-core`, which is treewise's extra `ja`.",
        )
    return spacy_pipeline_folder(settings.model or default_pipeline(language))


def describe(settings: data.Parser, language: str) -> str:
    meta = json.loads((install(settings, language) / "meta.json").read_bytes())
    return f"spaCy {meta['lang']}_{meta['name']} {meta['version']}"


class Parser(Backend):
    def __init__(self, settings: data.Parser, language: str, threads: int) -> None:
        """spaCy's pipelines run on one core, whatever `threads` is."""
        folder = install(settings, language)

        import spacy

        super().__init__(language, constituents=False)
        try:
            self._nlp = spacy.load(folder, exclude=_UNUSED_COMPONENTS)
        except ImportError as error:
            raise TreewiseError(str(error), "Install that package.", file=folder) from None
        except (OSError, ValueError, EOFError) as error:
            raise TreewiseError(
                f"spaCy cannot load this pipeline: {error}",
                "Replace the folder. If it is in the cache, deleting it is enough.",
                file=folder,
            ) from None
        if "parser" not in self._nlp.pipe_names:
            raise TreewiseError("the pipeline has no parser", "Choose another.", file=folder)

    def _annotate(self, texts: Sequence[Text]) -> list[Text]:
        with self._nlp.memory_zone():  # or the vocabulary would grow with every new word
            tokenized, docs = zip(*map(self._prepare, texts), strict=True)
            unused = ["attribute_ruler"] if self._keeps_own_tags else []  # it adds universal ones
            return list(map(self._read, tokenized, self._nlp.pipe(docs, disable=unused)))

    def _prepare(self, text: Text) -> tuple[Text, "Doc"]:
        """The text with its tokens, and a document of just those: whitespace gets no head."""
        from spacy.tokens import Doc

        found = []
        if text.tokens is None:
            found = [token for token in self._nlp.make_doc(tidy(text.raw)) if not token.is_space]
            text = replace(text, tokens=tuple((word.idx, word.idx + len(word)) for word in found))
        spaces = [text.raw[end : end + 1].isspace() for _, end in text.tokens or ()]
        # False forbids a sentence to start at a word; None would leave it to the parser.
        starts = set(text.sentence_starts or ())
        fixed = [word in starts for word in range(len(spaces))] if starts else None
        doc = Doc(self._nlp.vocab, words=parser_words(text), spaces=spaces, sent_starts=fixed)
        for token, original in zip(doc, found, strict=False):
            token.norm_ = original.norm_  # the tokenizer knows that the "ca" of "can't" is "can"
        return text, doc

    def _read(self, text: Text, doc: "Doc") -> Text:
        tags = tuple(self._tag(token.tag_, token.pos_) for token in doc)
        entities = tuple(token.ent_type_ or NO_ENTITY for token in doc)
        return replace(
            text,
            sentence_starts=text.sentence_starts or tuple(span.start for span in doc.sents),
            pos=tags if all(tags) else text.pos,
            ner=entities if doc.has_annotation("ENT_IOB") else text.ner,
            heads=tuple(ROOT if token.head.i == token.i else token.head.i for token in doc),
            deprels=tuple(token.dep_ for token in doc),
        )

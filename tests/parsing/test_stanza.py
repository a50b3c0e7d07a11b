"""The real Stanza, with tiny models that know only a toy grammar."""

import json
import shutil
from dataclasses import replace

import pytest
from support.parsers import AWKWARD, parse_one, serving, stanza_settings

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.config import data
from treewise.corpus.records import ROOT, Text, text_from_words
from treewise.parsing import install, open_parser

pytestmark = pytest.mark.slow  # they import Stanza, and first train its tiny models


@pytest.fixture(scope="module")
def parser():
    return open_parser(stanza_settings(), "en")


def phrases(text):
    return set(zip(text.tree.labels, text.tree.spans, strict=True))


def test_every_layer(parser):
    text = parse_one(parser, Text("Anna saw the owl . Omar fed the cat ."))
    assert text.sentence_starts == (0, 5)
    assert text.pos == ("NNP", "VBD", "DT", "NN", ".") * 2
    assert text.ner == ("PERSON", "O", "O", "O", "O") * 2
    assert text.heads == (1, ROOT, 3, 1, 1, 6, ROOT, 8, 6, 6)
    assert text.deprels == ("nsubj", "root", "det", "obj", "punct") * 2
    assert {("DOC", (0, 10)), ("S", (5, 10)), ("NP", (7, 9))} <= phrases(text)


def test_a_contraction_is_parsed_as_its_words_and_stays_one_token(parser):
    text = parse_one(parser, Text("Anna saw the owl ith barn ."))
    assert (text.words[4], text.pos[4], text.deprels[4]) == ("ith", "IN", "case")
    assert text.heads == (1, ROOT, 3, 1, 5, 1, 1)
    assert {("PP", (4, 6)), ("NP", (5, 6))} <= phrases(text)


def test_awkward_characters_leave_offsets_exact(parser):
    parse_one(parser, Text(AWKWARD))
    text = parse_one(parser, Text("😀𠀀 .\u3000Anna\u00a0saw the owl ."))
    assert text.words[-5:] == ["Anna", "saw", "the", "owl", "."]


def test_given_tokens_and_sentences_are_kept(parser):
    text = text_from_words(["Anna", "saw", "the", "owl", ".", "Omar", "fed", "f(x)", "a b", "."])
    assert parse_one(parser, text).sentence_starts[:2] == (0, 5)
    assert parse_one(parser, replace(text, sentence_starts=(0, 2))).sentence_starts == (0, 2)
    assert parse_one(parser, text, one_sentence=True).sentence_starts == (0,)


def test_a_batch_equals_its_texts_alone(parser):
    texts = [
        Text("Omar met the cat in the park ."),
        text_from_words("ab"),
        Text(" Anna fed the owl ."),
    ]
    assert [r.text for r in parser.parse(texts)] == [parse_one(parser, text) for text in texts]


def test_what_stanza_is_not_asked_for_keeps_the_corpus_value():
    options = {"processors": "tokenize,pos,lemma,depparse", "pos_batch_size": "2"}
    settings = data.Parser(kind="stanza", model=stanza_settings().model, options=options)
    text = replace(text_from_words(["Anna", "saw"]), ner=("HERO", "O"))
    found = parse_one(open_parser(settings, "english"), text)
    assert (found.ner, found.tree) == (text.ner, None)


def test_models_are_fetched_and_checked(tmp_path, monkeypatch):
    from stanza.resources import common

    site = shutil.copytree(stanza_settings().model, tmp_path / "site")
    settings = data.Parser(kind="stanza", constituents=True)
    monkeypatch.setenv("TREEWISE_CACHE", str(tmp_path / "cache"))
    with serving(site) as address:
        monkeypatch.setattr(common, "DEFAULT_RESOURCES_URL", address)
        with pytest.raises(UnavailableError, match=r"404.*stanza\.download"):
            install(settings, "en")
        index = json.loads((site / "resources.json").read_text())
        index["url"] = address + "/{lang}/{filename}"
        (site / f"resources_{common.DEFAULT_RESOURCES_VERSION}.json").write_text(json.dumps(index))
        install(settings, "en")
        (site / "en" / "pos" / "toy.pt").write_bytes(b"other weights")
        with pytest.raises(TreewiseError, match="damaged"):
            install(data.Parser(kind="stanza"), "en")
    assert parse_one(open_parser(settings, "en"), Text("Anna saw the owl .")).heads[0] == 1


def test_missing_models(tmp_path):
    settings = data.Parser(kind="stanza", model=str(tmp_path), constituents=True)
    with pytest.raises(UnavailableError, match="index of models is missing"):
        install(settings, "en")
    package = dict.fromkeys(["tokenize", "pos", "depparse"], "toy")
    (tmp_path / "resources.json").write_text(json.dumps({"en": {"packages": {"default": package}}}))
    with pytest.raises(UnavailableError, match="lacks constituency"):
        install(settings, "en")
    with pytest.raises(TreewiseError, match="no models for 'fr'"):
        install(settings, "fr")
    with pytest.raises(TreewiseError, match="cannot load"):
        open_parser(data.Parser(kind="stanza", model=str(tmp_path)), "en")

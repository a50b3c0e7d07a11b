"""The real Java program with its real models."""

import re
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest
from support.parsers import AWKWARD, corenlp_settings, parse_one

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.common.files import cache_folder
from treewise.config import data
from treewise.corpus.records import ROOT, Text, text_from_words
from treewise.parsing import install, open_parser
from treewise.parsing.corenlp_parser import install as installed_jars


def java_children(parent=None):
    return [child for child in psutil.Process(parent).children() if child.name() == "java"]


@pytest.mark.slow
class TestEnglish:
    @pytest.fixture(scope="class")
    @classmethod
    def parser(cls, require):
        settings = corenlp_settings(require, entities=True)
        settings.options["parse.maxlen"] = "90"
        return open_parser(settings, "en")

    def test_every_layer(self, parser):
        text = parse_one(parser, Text("Anna visited Paris. She smiled."))
        assert text.sentence_starts == (0, 4)
        assert text.pos == ("NNP", "VBD", "NNP", ".", "PRP", "VBD", ".")
        assert text.ner[:3] == ("PERSON", "O", "LOCATION")
        assert text.heads == (1, ROOT, 1, 1, 5, ROOT, 5)
        assert text.deprels[:3] == ("nsubj", "ROOT", "obj")
        phrases = set(zip(text.tree.labels, text.tree.spans, strict=True))
        assert {("DOC", (0, 7)), ("S", (0, 4)), ("VP", (1, 3)), ("S", (4, 7))} <= phrases

    def test_awkward_characters_leave_offsets_exact(self, parser):
        assert parse_one(parser, Text(AWKWARD)).words[:5] == ["Anna", "saw", "😀", "the", "𠀀"]
        parse_one(parser, Text("He left the U.S. He paid 1 1/2 <a b> for apples, etc. Fine :-)"))

    def test_given_tokens_and_sentences_are_kept(self, parser):
        text = text_from_words(["New York", "-LRB-", "f(x)", "-RRB-", "can't", ".", "We", "left"])
        assert parse_one(parser, text).sentence_starts == (0, 6)
        assert parse_one(parser, replace(text, sentence_starts=(0, 2))).sentence_starts == (0, 2)
        assert parse_one(parser, text, one_sentence=True).sentence_starts == (0,)

    def test_semeval_sentences(self, parser, mirror):
        lines = next(mirror.glob("*/*/*/corpus/*/TRAIN_FILE.TXT")).read_text().splitlines()
        for line in lines[:100:4]:
            raw = re.sub(r"</?e[12]>", "", line.split("\t")[1][1:-1])
            assert any(tag.startswith("NN") for tag in parse_one(parser, Text(raw), True).pos)

    def test_a_rejected_text_is_named(self, parser):
        long, short = parser.parse([Text("very " * 100), Text("It rains.")])
        assert "no constituency tree" in long.problem and not short.problem

    def test_no_port_is_open(self, parser):
        parse_one(parser, Text("It rains."))
        assert [java.net_connections() for java in java_children()] == [[], []]

    def test_a_crash_costs_one_text(self, parser):
        parse_one(parser, Text("It rains."))
        parser._splitter._process.kill()
        lost, kept = parser.parse([Text("It snows."), Text("It thaws.")])
        assert "CoreNLP stopped" in lost.problem and not kept.problem


@pytest.mark.slow
def test_chinese(require):
    others = java_children()
    parser = open_parser(corenlp_settings(require, "zh", entities=True), "zh")
    text = parse_one(parser, Text("\u3000他在北京工作。我们😀走\u00a0了𠀀。"))
    assert text.words[:5] == ["他", "在", "北京", "工作", "。"]
    assert (text.pos[2], text.ner[2], text.heads[0], text.tree.labels[1]) == ("NR", "GPE", 3, "IP")
    parse_one(parser, Text(AWKWARD))
    del parser
    assert set(java_children()) <= set(others)


@pytest.mark.slow
def test_java_ends_when_we_are_killed(require):
    jars = installed_jars(corenlp_settings(require), "en")
    script = """
import pathlib, sys
from treewise.parsing.corenlp_jars import find_java
from treewise.parsing.corenlp_process import CoreNLPProcess
jars = list(map(pathlib.Path, sys.argv[1:]))
process = CoreNLPProcess(find_java(), jars, {"annotators": "tokenize"}, 1)
print(len(process.annotate("It rains.")), flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, *jars], **pipes) as python:
        assert python.stdout.readline().strip() == b"1"
        (java,) = java_children(python.pid)
        python.kill()
    for _ in range(600):  # where nothing reaps orphans, an ended one stays as a zombie
        if psutil.wait_procs([java], timeout=0.1)[0] or java.status() == psutil.STATUS_ZOMBIE:
            return
    pytest.fail("Java is still running")


@pytest.mark.slow
def test_options_that_break_corenlp_stop_the_run(require):
    settings = corenlp_settings(require)
    settings.options["annotators"] = "tokenize,nonsense,pos,depparse"
    with pytest.raises(TreewiseError, match=r"fails even on.*nonsense"):
        next(open_parser(settings, "en").parse([Text("It rains.")]))


@pytest.mark.slow
def test_corenlp_home_without_models(require, monkeypatch):
    settings = corenlp_settings(require)
    program = installed_jars(settings, "en")[0].parent
    require(program.is_relative_to(cache_folder()), "CORENLP_HOME is set")
    monkeypatch.setenv("CORENLP_HOME", str(program))
    with pytest.raises(UnavailableError, match=r"english_UD\.gz is missing"):
        install(settings, "en")
    models = str(program.with_name("models"))
    install(data.Parser(kind="corenlp", model=models), "en")


def test_missing_java_and_maven(tmp_path, monkeypatch):
    for name in ("JAVA_HOME", "CORENLP_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TREEWISE_CACHE", str(tmp_path))
    with pytest.raises(UnavailableError, match="Install a Java runtime"):
        install(data.Parser(kind="corenlp"), "en")
    (tmp_path / "java").touch(mode=0o755)
    with pytest.raises(UnavailableError, match=r"needs Maven.*CORENLP_HOME"):
        install(data.Parser(kind="corenlp"), "en")
    with pytest.raises(TreewiseError, match="en and zh"):
        install(data.Parser(kind="corenlp"), "fr")

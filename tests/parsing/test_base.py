import subprocess
import sys
from dataclasses import replace
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treewise.common.errors import TreewiseError
from treewise.corpus.records import ROOT, Text, text_from_words
from treewise.parsing import Backend, tokenize


class Scripted(Backend):
    """Makes every word a root, and misbehaves on request."""

    def _annotate(self, texts):
        return [self._one(tokenize(text, "en")) for text in texts]

    def _one(self, text):
        if "raise" in text.raw or self.language == "broken":
            raise KeyError("no such word")
        return replace(text, heads=(1, 0)) if "cycle" in text.raw else text


def test_rejected_texts_are_named_and_the_rest_is_kept():
    raws = ["a b", "raise it", "c", " \n", "a cycle", "d e f"]
    parsed = list(Scripted("en", constituents=True).parse(map(Text, raws)))
    assert [result.text.raw for result in parsed] == raws
    assert [bool(result.problem) for result in parsed] == [False, True, False, True, True, False]
    assert "no such word" in parsed[1].problem and "cycle" in parsed[4].problem
    assert parsed[1].text.heads == parsed[4].text.heads == (ROOT, ROOT)
    assert parsed[1].text.tree.spans == ((0, 2), (0, 1), (1, 2))


def test_a_parser_that_rejects_everything_stops_the_run():
    with pytest.raises(TreewiseError, match="fails even on"):
        list(Scripted("broken", constituents=False).parse([Text("a")]))


def test_each_sentence_is_left_one_root():
    text = replace(text_from_words("abcd"), sentence_starts=(0, 2))
    parser = Scripted("en", constituents=False)
    assert next(parser.parse([text])).text.heads == (ROOT, 0, ROOT, 2)
    assert next(parser.parse([text], one_sentence=True)).text.heads == (ROOT, 0, 0, 0)


def test_parsing_streams():
    endless = (Text(f"text {number}") for number in count())
    first = islice(Scripted("en", constituents=False).parse(endless), 2)
    assert [result.text.raw for result in first] == ["text 0", "text 1"]


@pytest.mark.parametrize(
    ("language", "raw", "words"),
    [
        ("en", "Cafe\u0301s cost\u00a0$40!😀", ["Cafe\u0301s", "cost", "$", "40", "!", "😀"]),
        ("zh", "\u3000𠀀书GPU两块。", ["𠀀", "书", "GPU", "两", "块", "。"]),
        ("hi", "किताब है", ["किताब", "है"]),
    ],
)
def test_plain_tokens(language, raw, words):
    assert tokenize(Text(raw), language).words == words


@given(st.text(), st.sampled_from(["en", "zh"]))
def test_plain_tokens_lose_nothing(raw, language):
    assert "".join(tokenize(Text(raw), language).words) == "".join(raw.split())


def test_the_fallback_keeps_what_the_corpus_gave():
    text = replace(text_from_words(["New York", "won"]), pos=("NNP", "VBD"))
    filled = tokenize(text, "en")
    assert (filled.tokens, filled.pos, filled.ner) == (text.tokens, text.pos, ("O", "O"))


def test_the_package_imports_no_parser():
    code = "import sys, treewise.parsing; assert not {'spacy', 'stanza', 'torch'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)

import bz2
import gzip
import io
import lzma
import tracemalloc
import zipfile

import numpy as np
import pytest
from support.parsers import spacy_settings

from treewise.common.errors import TreewiseError
from treewise.features.vectors import read_vectors, spacy_vectors

TABLE = "the 1 2\nParis 3 4\nparis 5 6\n. . . 7 8\n\u3000 9 1e1\nweb 2.0 -1 -2\nthe 0 0\n3 .5 1\n"


def zipped(content, names=("vectors.txt", "__MACOSX/._vectors.txt", "README")):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, wanted=(), extra=0):
        suffixes = {b"\x1f\x8b": ".gz", b"BZ": ".bz2", b"\xfd7": ".xz", b"PK": ".zip"}
        path = tmp_path / f"vectors{suffixes.get(content[:2], '.txt')}"
        path.write_bytes(content)
        found = read_vectors(path, wanted, extra)
        assert all(vector.dtype == np.float32 for vector in found.values())
        return {word: vector.tolist() for word, vector in found.items()}

    return read


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(TABLE.encode(), id="glove"),
        pytest.param(("8 2\n" + TABLE).replace("\n", " \n").encode(), id="word2vec"),
        pytest.param((TABLE + "\n\n").replace("\n", "\r\n").encode("utf-8-sig"), id="windows"),
        pytest.param(TABLE.encode("utf-16"), id="utf-16"),
        pytest.param(TABLE.replace(" ", "\t").encode(), id="tabs"),
        pytest.param(gzip.compress(TABLE.encode()), id="gz"),
        pytest.param(bz2.compress(TABLE.encode()), id="bz2"),
        pytest.param(lzma.compress(TABLE.encode()), id="xz"),
        pytest.param(zipped(TABLE), id="zip"),
    ],
)
def test_every_format_gives_exact_then_lower_cased_matches(read, content):
    wanted = {"The", "Paris", "PARIS", ". . .", "\u3000", "web 2.0", "3", "absent"}
    assert read(content, wanted) == {
        "The": [1, 2],
        "Paris": [3, 4],
        "PARIS": [5, 6],
        ". . .": [7, 8],
        "\u3000": [9, 10],
        "web 2.0": [-1, -2],
        "3": [0.5, 1],
    }


def test_extra_words_come_first_and_skip_invalid_ones(read):
    found = read(b"\xe4\xb8 0 0\n" + TABLE.encode(), {"3"}, extra=2)
    assert list(found) == ["the", "Paris", "3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a 1 2\nb 1\n", "line 2: the line has fewer than 2"),
        (b"a 1 2\n\nb 0.123 1 2\n", "line 3: the line has more than 2"),
        (b"a 1 2\nb 1 x\n", "line 2: a value is not a finite"),
        (b"a 1 2\nb 1 nan\n", "line 2: a value is not a finite"),
        (b"3 2\na 1 2\n", "promises 3 vectors, and the file has 1"),
        (b"1 2\na " + np.ones(2, np.float32).tobytes(), "binary files are not read"),
        (b"<html>Not found</html>", "line 1: the line has no numbers"),
        (b"", "no vectors"),
        (gzip.compress(TABLE.encode())[:-12], "truncated or damaged"),
        (zipped(TABLE)[:-30], "truncated or damaged"),
        (zipped(TABLE, ["50d.txt", "100d.txt"]), "holds 2 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(read, content, message):
    with pytest.raises(TreewiseError, match=f"vectors.*{message}"):
        read(content, {"b"})


def test_a_file_is_streamed(read):
    numbers = b" 0.12345" * 300
    content = gzip.compress(b"".join(b"w%d%s\n" % (n, numbers) for n in range(10_000)), 1)
    tracemalloc.start()
    found = read(content, {"w9999"})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert list(found) == ["w9999"]
    assert peak < 2_000_000  # of 24 MB


def test_spacy_vectors_are_those_of_the_loaded_pipeline(tmp_path):
    import spacy

    nlp = spacy.blank("en")
    for row, word in enumerate(["the", "Paris", "agent", "北京"]):  # "agent" is a spaCy symbol
        nlp.vocab.set_vector(word, np.full(3, row + 1, np.float32))
    nlp.to_disk(tmp_path)
    found = spacy_vectors(str(tmp_path), {"Agent", "北京", "absent"}, extra=2)
    assert list(found) == ["the", "Paris", "Agent", "北京"]
    for word, form in zip(found, ["the", "Paris", "agent", "北京"], strict=True):
        np.testing.assert_array_equal(found[word], nlp.vocab[form].vector, strict=True)


def test_floret_vectors_are_spacys_for_any_word(tmp_path):
    import spacy

    nlp, table = spacy.blank("fi"), np.random.default_rng(0).random((50, 4), np.float32)
    nlp.vocab.vectors = spacy.vectors.Vectors(
        strings=nlp.vocab.strings, data=table, mode="floret", minn=3, maxn=4, hash_count=2
    )
    nlp.to_disk(tmp_path)
    found = spacy_vectors(str(tmp_path), {"talo", "Taloissammekin", "\ud800"}, extra=5)
    assert list(found) == ["Taloissammekin", "talo"]
    for word, vector in found.items():
        np.testing.assert_array_equal(vector, nlp.vocab[word].vector, strict=True)


def test_released_pipelines(require):
    spacy_settings(require, "zh")
    found = spacy_vectors("zh_core_web_md", {"北京", "上海", "吃"})
    beijing, shanghai, eat = (found[w] / np.linalg.norm(found[w]) for w in ("北京", "上海", "吃"))
    assert beijing @ shanghai > beijing @ eat + 0.3
    spacy_settings(require)
    with pytest.raises(TreewiseError, match="no table of word vectors"):
        spacy_vectors("en_core_web_sm", {"the"})

import bz2
import gzip
import lzma
import re

import pytest

from treewise.common.errors import TreewiseError
from treewise.corpus.decoding import encoding_notes, open_text, read_lines

WESTERN = ["Größe: 5 €", "the café’s naïve façade", "déjà vu – ¿qué tal?"]
CHINESE = ["一个人在桥上看水，天气很好。", "下午\u3000他就回家了"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="f.txt"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("lines", "encoding"),
    [
        *((lines, encoding) for lines in (WESTERN, CHINESE) for encoding in UNICODE),
        (WESTERN, "cp1252"),
        (CHINESE, "gb18030"),
    ],
)
def test_common_encodings_and_line_ends(saved, lines, encoding, end):
    assert list(read_lines(saved((end.join(lines) + end).encode(encoding)))) == lines


def test_only_real_line_ends_split(saved):
    line = "a\x0bb\x0cc\x1cd\x85e\u2028f"
    assert list(read_lines(saved(f"{line}\n\n\ufeffz".encode()))) == [line, "", "z"]


def test_open_text_keeps_line_ends(saved):
    with open_text(saved("a\r\nb\rc".encode("utf-8-sig"))) as stream:
        assert stream.read() == "a\r\nb\rc"


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("сегодня очень хорошая погода", "cp1251"),
        ("今日はとても良い天気ですね", "shift_jis"),
        ("今日はとても良い天気ですね", "euc_jp"),
        ("오늘은 날씨가 아주 좋습니다", "euc_kr"),
        ("今天的天氣很好，我們去公園", "big5"),
        ("była późna jesień", "cp1250"),
    ],
)
def test_another_encoding_is_found_behind_much_ascii_and_named(saved, line, encoding):
    lines = [*["plain"] * 50_000, line]
    path = saved("\n".join(lines).encode(encoding))
    assert list(read_lines(path)) == list(read_lines(path, encoding)) == lines
    [note] = encoding_notes([path])
    named = re.fullmatch(r"the file seemed to be in (\S+); .* --encoding", note)[1]
    assert line.encode(encoding).decode(named) == line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_utf8_needs_no_note(saved, encoding):
    assert not [*encoding_notes([saved("\n".join(WESTERN).encode(encoding)), saved(b"a", "b")])]


def test_a_stray_byte_in_utf8_is_refused_with_its_line(saved):
    with pytest.raises(TreewiseError, match="line 1001: the text is not valid utf-8"):
        list(read_lines(saved("café\ndéjà vu\n".encode() * 500 + b"caf\xe9\n")))


def test_a_named_encoding(saved):
    assert list(read_lines(saved("é".encode("utf-8-sig")), "utf-8")) == ["é"]
    assert list(read_lines(saved("\n".join(WESTERN).encode("utf-16-be")), "utf-16")) == WESTERN
    with pytest.raises(TreewiseError, match="line 2: the text is not valid utf-8"):
        list(read_lines(saved(b"a\n\xe9"), "utf-8"))
    with pytest.raises(TreewiseError, match="no known encoding"):
        list(read_lines(saved(b"a"), "utf-99"))


@pytest.mark.parametrize(("name", "packer"), [("f.gz", gzip), ("f.BZ2", bz2), ("f.xz", lzma)])
def test_compressed_whole_and_truncated(saved, name, packer):
    packed = packer.compress("é\n".encode("utf-16"))
    assert list(read_lines(saved(packed, name))) == ["é"]
    with pytest.raises(TreewiseError, match=f"{name}: the file is truncated"):
        list(read_lines(saved(packed[:-6], name)))


def test_what_is_no_text_file(saved, tmp_path):
    with pytest.raises(TreewiseError, match="no text file"):
        list(read_lines(saved(b"PK\x03\x04\x14\x00\x00\x00\x08\x00")))
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(TreewiseError, match="cannot be read"):
            list(read_lines(path))

"""The XML formats, on invented files."""

import gzip
import zipfile

import pytest
from support.markup import ASPECTS, DDI
from support.reading import read_files, shown

from treewise.common.errors import TreewiseError
from treewise.corpus.groups import document_of
from treewise.corpus.userfiles import opened

SAMPLES = {"entity": ASPECTS, "relation": DDI}


def read(path, task, labelled=True, **options):
    """As a user's file is: its format is found."""
    notes = []
    with opened(path, options) as source:
        return list(source.examples(task, labelled, notes.append)), notes


def written(folder, content, name="given.xml"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_sentence_is_one_example_and_nothing_is_lost_silently(tmp_path):
    examples, notes = read(written(tmp_path, ASPECTS), "entity")
    assert {example.id: shown(example) for example in examples} == {
        "a": [("positive", "crème brûlée"), ("negative", "fish & chips")],
        "c": [("conflict", "cake"), ("neutral", "tea")],
    }
    assert notes == [
        "skipped sentences without an aspect: 1 (b)",
        "aspects labelled conflict, kept as a class though most papers drop them: 1 (c)",
        "mentions that begin or end inside a word, which is cut there: 1 (c)",
        "offsets moved to the quoted text: 1 (c)",
        "aspects listed twice, taken once: 1 (c)",
    ]
    examples, notes = read(tmp_path / "given.xml", "entity", drop_labels=["conflict"])
    assert shown(examples[1]) == [("neutral", "tea")]
    assert "dropped aspects labelled conflict: 1 (c)" in notes


def test_each_listed_pair_is_an_example(tmp_path):
    examples, notes = read(written(tmp_path, DDI), "relation")
    assert [(example.id, *shown(example)[0]) for example in examples] == [
        ("d1:p0", "effect", "Zorvétil", "alpha or beta blockers"),
        ("d1:p%3A1", "int", "Zorvétil", "beta blockers"),
        ("d1:p2", "no_relation", "alpha or beta blockers", "beta blockers"),
    ]
    assert examples[0].instances[0].types == ("brand", "group")
    assert {document_of(example, "ddi") for example in examples} == {"d1"}
    assert notes == [
        "discontinuous mentions, taken from their first character to their last: 1 (e1)",
        "true pairs without a type, labelled int: 1 (p:1)",
        "pairs whose entities overlap, kept: 1 (p2)",
        "skipped sentences without a pair: 1 (s1)",
    ]


def test_to_predict_every_two_entities_are_paired_if_no_pair_is_listed(tmp_path):
    listed, _ = read(written(tmp_path, DDI), "relation", labelled=False)
    bare = "\n".join(line for line in DDI.splitlines() if "<pair" not in line)
    paired, notes = read(written(tmp_path, bare), "relation", labelled=False)
    assert [*map(shown, paired)] == [*map(shown, listed)]
    assert any("every two entities were paired" in note for note in notes)


SAVED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "one line": lambda text: text.replace("\n", "").encode(),
    "blank lines first": lambda text: f"\n\n{text}".encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "Windows-1252 called UTF-8": lambda text: text.encode("cp1252"),
    "UTF-8 called Latin-1": lambda text: text.replace("UTF-8", "ISO-8859-1").encode(),
    "declared": lambda text: text.replace("UTF-8", "macintosh").encode("mac-roman"),
    "references": lambda text: text.encode("ascii", "xmlcharrefreplace"),
    "a DTD": lambda text: text.replace("?>", '?><!DOCTYPE x SYSTEM "absent.dtd">').encode(),
}


@pytest.mark.parametrize("task", SAMPLES)
@pytest.mark.parametrize("how", SAVED)
def test_it_reads_alike_however_it_was_saved(tmp_path, task, how):
    expected, content = read(written(tmp_path, SAMPLES[task]), task), SAVED[how](SAMPLES[task])
    assert read(zipped(tmp_path / "a.zip", {"a.xml": content}), task) == expected
    for name, saved in {"a.xml": content, "a.xml.gz": gzip.compress(content)}.items():
        examples, notes = read(written(tmp_path, saved, name), task)
        if how.startswith(("UTF-16", "Windows")):
            assert "--encoding" in notes.pop(0)
        assert (examples, notes) == expected


def test_a_folder_and_an_archive_give_their_xml_files(tmp_path):
    files = {"a/1.xml": DDI, "b/2.XML": DDI.replace('"d1"', '"d2"')}
    files |= {"README": "words", "__MACOSX/a/1.xml": "junk", "a/._1.xml": "junk"}
    for name, content in files.items():
        written(tmp_path / "folder", content, name)
    archive = zipped(tmp_path / "all.zip", files)
    examples, notes = read(archive, "relation")
    assert [document_of(example, "ddi") for example in examples] == ["d1"] * 3 + ["d2"] * 3
    assert "read as one set, from the archive's folders a/, b/" in notes
    assert read(tmp_path / "folder", "relation")[0] == examples
    assert read(archive, "relation", members="b/*")[0] == examples[3:]


@pytest.mark.parametrize(
    ("task", "old", "new", "complaint"),
    [
        ("entity", "&amp; chips were", "& chips were", "line 4: the XML is broken"),
        ("entity", 'from="4" to="16"', 'from="20" to="32"', "line 6: the offsets of 'crème"),
        ("entity", 'to="16"', 'to="14"', "line 6: .* give 'crème brûl'"),
        ("entity", 'to="16"', 'to="end"', "line 6: `to` is 'end'"),
        ("entity", ' polarity="positive"', "", "line 6: <aspectTerm> has no `polarity`"),
        ("entity", 'id="c"', 'id="a"', "line 11: two sentences have the id 'a'"),
        ("entity", "We left", "We <b>left</b>", "line 10: a <sentence> needs one <text>"),
        ("entity", "aspectTerm", "Opinion", "line 2: there is no <aspectTerm>"),
        ("entity", "?>", '?><!DOCTYPE s [<!ENTITY a "b">]>', "line 1: .* never expanded"),
        ("entity", "?>", '?><!DOCTYPE s [<!ENTITY a SYSTEM "a.txt">]>', "never expanded"),
        ("relation", '"0-7"', '"0:7"', "line 4: `charOffset` is '0:7'"),
        ("relation", '"0-7"', '"0-700"', "line 4: the offsets of"),
        ("relation", 'e2="e1"', 'e2="e9"', "line 7: the sentence has no entity 'e9'"),
        ("relation", '"false"', '"maybe"', "line 9: `ddi` is 'maybe'"),
        ("relation", 'id="p2"', 'id="p0"', "line 3: two pairs have the id"),
        ("relation", "</document>", "", "the XML is broken"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, task, old, new, complaint):
    content = SAMPLES[task].replace(old, new)
    archive = zipped(tmp_path / "a.zip", {"in/given.xml": content})
    for path in (written(tmp_path, content), archive):
        with pytest.raises(TreewiseError, match=complaint) as error:
            read(path, task)
        assert error.value.file.startswith(str(path))
        assert error.value.file.endswith("given.xml")


def test_a_damaged_archive_is_refused(tmp_path):
    content = zipped(tmp_path / "a.zip", {"a.xml": DDI}).read_bytes()
    with pytest.raises(TreewiseError, match="truncated or damaged"):
        read_files(tmp_path, "ddi", "relation", {"a.zip": content[:60] + b"xx" + content[62:]})
    with pytest.raises(TreewiseError, match="truncated or damaged"):
        read(written(tmp_path, content[:-30], "cut.zip"), "relation")

from dataclasses import replace

import numpy as np
import pytest

from treewise.common.errors import TreewiseError
from treewise.config.features import FeatureSettings
from treewise.corpus.brackets import parse_brackets
from treewise.corpus.control import generate
from treewise.corpus.records import Example, Instance, Text, text_from_words
from treewise.features.batching import Batcher
from treewise.features.encoded import Encoded
from treewise.features.structures import arcs_of
from treewise.features.symbols import symbols_of
from treewise.features.units import units_of
from treewise.features.vocabulary import build_vocabulary

CHINESE = Text("小猫 追老鼠", ((0, 2), (3, 4), (4, 6)), pos=("NN", "VV", "NN"), heads=(1, -1, 1))


def batcher_for(examples, **settings):
    settings = FeatureSettings(**settings)
    vocabulary, _ = build_vocabulary({"train": examples}, settings)
    return Batcher(Encoded.of(examples, settings, vocabulary), settings, vocabulary)


def relation(text, subject, obj, types=()):
    return Example("1", (text,), (Instance("r", (subject, obj), types),))


def test_characters_share_their_words_vector_tags_and_edges():
    example = relation(CHINESE, (1, 2), (4, 6))
    settings = FeatureSettings(task="relation", units="characters")
    (units,) = units_of(example, "characters")
    assert symbols_of(example, units, settings) == {
        "word": ["小猫", "小猫", "追", "老鼠", "老鼠"],
        "character": ["小", "猫", "追", "老", "鼠"],
        "pos": ["NN", "NN", "VV", "NN", "NN"],
        "ner": ["_", "SUBJ+_", "_", "OBJ+_", "OBJ+_"],
    }
    assert arcs_of(units, settings) == [(2, 0), (2, 1), (2, 3), (2, 4)]


def test_overlap_tags_the_units_that_the_other_text_has():
    pair = Example("1", (CHINESE, Text("猫追老鼠", ((0, 1), (1, 2), (2, 4)))), (Instance("same"),))
    settings = FeatureSettings(task="pair", units="characters", overlap=True)
    first, second = (symbols_of(pair, units, settings) for units in units_of(pair, "characters"))
    assert first["overlap"] == ["00", "01", "11", "11", "11"]
    assert second["overlap"] == ["01", "11", "11", "11"]


def test_overlap_tags_the_other_mentions_of_a_masked_entity():
    text = text_from_words(["Salt", "and", "oil", "or", "salt"])
    example = relation(text, (0, 4), (9, 12), ("A", "B"))
    settings = FeatureSettings(task="relation", entities="mask", overlap=True)
    symbols = symbols_of(example, *units_of(example, "words"), settings)
    assert symbols["word"] == ["SUBJ-A", "and", "OBJ-B", "or", "salt"]
    assert symbols["overlap"] == ["10", "00", "01", "00", "10"]


def test_unmarked_entities_leave_the_taggers_types_as_they_are():
    text = replace(text_from_words(["Ada", "joined", "Acme"]), ner=("PERSON", "O", "ORG"))
    example = relation(text, (0, 3), (11, 15))

    def tags(entities):
        settings = FeatureSettings(task="relation", entities=entities)
        return symbols_of(example, *units_of(example, "words"), settings)["ner"]

    assert tags("flag") == ["SUBJ+PERSON", "O", "OBJ+ORG"]
    assert tags("none") == ["PERSON", "O", "ORG"]


def test_a_word_is_cut_where_an_entity_ends_inside_it():
    text = text_from_words(["the", "sunflower", "bed"])
    (units,) = units_of(relation(text, (4, 7), (14, 17)), "words")
    assert [text.raw[a:b] for a, b in units.offsets] == ["the", "sun", "flower", "bed"]
    assert units.covering((4, 7)) == (1, 2)
    assert units.covering((3, 14)) == (1, 3)  # white space at the edges adds nothing


def test_masking_hides_the_entities_words_and_needs_types():
    text = text_from_words(["Ada", "joined", "Acme", "Labs"])
    settings = FeatureSettings(task="relation", entities="mask")
    example = relation(text, (0, 3), (11, 20), ("PERSON", "ORG"))
    words = symbols_of(example, units_of(example, "words")[0], settings)["word"]
    assert words == ["SUBJ-PERSON", "joined", "OBJ-ORG", "OBJ-ORG"]
    with pytest.raises(TreewiseError, match=r"example 1: .*no annotated types"):
        batcher_for([relation(text, (0, 3), (11, 20))], task="relation", entities="mask")


def test_a_span_that_is_no_constituent_is_tiled_and_can_be_left_out():
    words, tree = parse_brackets("(S (NP (D a) (N b)) (VP (V c) (N d)))")
    text = replace(text_from_words(words), tree=tree)
    mentions = (Instance("x", ((0, 3),)), Instance("y", ((0, 3),)), Instance("x", ((0, 5),)))
    batcher = batcher_for([Example("1", (text,), mentions)] * 2, task="entity", forest=True)
    batch = batcher.batch(np.array([0, 1]))
    forest, spans = batch.structure.forest, batch.spans
    covered = zip(
        forest.starts[spans.nodes].tolist(), forest.ends[spans.nodes].tolist(), strict=True
    )
    assert list(covered) == [(0, 2), (0, 2), (2, 3), (4, 6), (4, 6), (6, 7)]
    assert spans.owners.tolist() == [0, 1, 1, 2, 3, 3]
    assert batch.targets.tolist() == [[1, 1], [1, 0]] * 2
    assert batcher.batch(np.array([0, 1]), constituents_only=True).queries.tolist() == [[0], [2]]


def test_srl_targets_are_the_gold_arguments():
    examples = generate("srl", {"train": 24})["train"]
    batcher = batcher_for(examples, task="srl", forest=True)
    batch = batcher.batch(np.arange(len(examples)))
    tokens = [(e.id, token) for e in examples for token in e.texts[0].tokens]

    def characters(span):
        (name, first), (_, last) = (
            tokens[batch.spans.starts[span]],
            tokens[batch.spans.ends[span] - 1],
        )
        return name, first[0], last[1]

    found = {
        (*map(characters, query), batcher.vocabulary.labels[target])
        for query, target in zip(batch.queries, batch.targets, strict=True)
        if target
    }
    assert found == {
        (*((e.id, *span) for span in i.spans), i.label) for e in examples for i in e.instances
    }


def test_batches_hold_each_example_once_within_both_bounds():
    lengths = [*np.random.default_rng(0).integers(1, 40, 300), 500]
    examples = [Example("1", (text_from_words(["w"] * n),), (Instance("a"),)) for n in lengths]
    groups = batcher_for(examples, task="document").groups(8, 120, np.random.default_rng(1))
    assert sorted(np.concatenate(groups)) == list(range(301))
    assert [300] in [group.tolist() for group in groups]
    for group in groups:
        assert len(group) <= 8
        assert group.tolist() == [300] or sum(lengths[i] for i in group) <= 120


def test_random_trees_follow_from_the_text_alone():
    example = Example("1", (text_from_words(list("abcdefghij")),), (Instance("a"),))
    other = Example("2", (text_from_words(list("abcdefghik")),), (Instance("a"),))
    settings = FeatureSettings(task="document", trees="random")
    first, again, second = (
        arcs_of(units_of(e, "words")[0], settings) for e in (example, example, other)
    )
    assert first == again != second
    assert len(first) == 9


def test_held_out_words_enter_the_vocabulary_only_with_a_vector():
    def split(*words):
        return [Example("1", (text_from_words(words),), (Instance("a"),))]

    known = {"red": np.ones(3, np.float32), "blue": np.arange(3, dtype=np.float32)}
    vocabulary, pretrained = build_vocabulary(
        {"train": split("red", "red", "red", "zorp"), "test": split("blue", "quux")},
        FeatureSettings(task="document"),
        lambda wanted: {word: known[word] for word in wanted if word in known},
    )
    red, blue, quux = vocabulary.ids("word", ["red", "blue", "quux"])
    assert quux == 0
    assert pretrained.tables["word"][[red, blue]].tolist() == [[1, 1, 1], [0, 1, 2]]
    assert pretrained.coverage == {"word": 75}

"""A fine-tuned transformer's input and word vectors, against transformers used plainly."""

import os
from itertools import combinations, product

import numpy as np
import pytest
import torch
import transformers
from support.tiny_transformers import WINDOW, saved, tiny_bert, tiny_roberta

from treewise.common.errors import UnavailableError
from treewise.config.features import FeatureSettings
from treewise.corpus.records import Example, Instance, text_from_words
from treewise.features.batch import Words
from treewise.features.hub import load_transformer
from treewise.nn import tuned
from treewise.nn.tuned import TunedWords


@pytest.fixture(scope="module", params=[tiny_bert, tiny_roberta])
def folder(request, tmp_path_factory):
    return saved(request.param, tmp_path_factory.mktemp("transformer"))


def example(*texts, spans=()):
    return Example("1", tuple(text_from_words(t.split()) for t in texts), (Instance("a", spans),))


def words_of(loaded, task, *examples):
    pieces = loaded.cutter.cut(examples, FeatureSettings(task=task)).batch(np.arange(len(examples)))
    return Words(torch.zeros(0), {}, pieces=pieces)


def module_of(loaded):
    module = TunedWords(loaded.encoder, 0.0, 8, {}, 0.0).eval()
    module.projection = torch.nn.Identity()
    return module


@pytest.mark.parametrize(
    "texts", [[("the cat sat",), ("a",)], [("the cat", "did it sit"), ("a", "the")]]
)
def test_a_word_is_the_mean_of_its_pieces_in_an_unpadded_pass(folder, texts):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model, expected = transformers.AutoModel.from_pretrained(folder), []
    for own in texts:
        encoding = tokenizer(*own, return_tensors="pt")
        states = model(**encoding).last_hidden_state[0]
        for number, text in enumerate(example(*own).texts):
            for start, end in text.tokens:
                pieces = {encoding.char_to_token(0, at, number) for at in range(start, end)}
                expected.append(states[sorted(pieces)].mean(0))
    loaded, task = load_transformer(folder, "main"), "document" if len(texts[0]) == 1 else "pair"
    found = module_of(loaded)(words_of(loaded, task, *(example(*own) for own in texts)))
    torch.testing.assert_close(found, torch.stack(expected))


def test_markers_enclose_each_entity_however_the_two_lie(folder):
    loaded, text = load_transformer(folder, "main"), example("ab c de").texts[0]
    spans = [text.characters(*words) for words in combinations(range(4), 2)]
    for entities in product(spans, repeat=2):
        pieces = words_of(loaded, "relation", example(text.raw, spans=entities)).pieces
        (ids,) = pieces.ids.tolist()
        owners = dict(
            zip(pieces.cells.tolist(), torch.repeat_interleave(pieces.counts).tolist(), strict=True)
        )
        assert [piece for piece in ids if piece >= 0] == loaded.cutter.tokenizer.encode(
            text.raw
        ).ids
        for (start, end), markers in zip(entities, [(-1, -2), (-3, -4)], strict=True):
            opening, closing = map(ids.index, markers)
            inside = [piece for piece in ids[opening:closing] if piece >= 0]
            spelled = loaded.cutter.tokenizer.decode(inside)
            assert spelled.replace(" ", "") == text.raw[start:end].replace(" ", "")
            assert (text.tokens[owners[opening]][0], text.tokens[owners[closing]][1]) == (
                start,
                end,
            )


def test_special_tokens_in_a_text_stay_text(folder):
    loaded = load_transformer(folder, "main")
    (ids,) = words_of(loaded, "document", example("a [SEP] </s> b")).pieces.ids.tolist()
    assert ids.count(loaded.cutter.layout.suffix[0]) == 1


def test_a_long_text_is_read_whole_in_windows_with_context(folder):
    loaded, letters = load_transformer(folder, "main"), "thequickbrownfxjmpsvlazydg" * 6
    pieces = words_of(loaded, "document", example(" ".join(letters))).pieces
    assert pieces.ids.shape[1] == WINDOW
    read = pieces.ids.flatten()[pieces.cells].tolist()
    assert loaded.cutter.tokenizer.decode(read).replace(" ", "") == letters
    inner = (pieces.cells % WINDOW)[5:-5]
    assert inner.min() > 5 and inner.max() < WINDOW - 6


def test_recomputing_to_save_memory_changes_no_gradient(folder, monkeypatch):
    loaded, found = load_transformer(folder, "main"), []
    module = module_of(loaded).double()
    words = words_of(loaded, "relation", example("ab " * 70, spans=((0, 2), (150, 152))))
    for limit in 10_000, 2 * WINDOW:
        monkeypatch.setattr(tuned, "_PIECES_IN_MEMORY", limit)
        gradients = torch.autograd.grad(module(words).sin().sum(), [*module.parameters()])
        found.append([gradient.to_dense() for gradient in gradients])
    torch.testing.assert_close(*found)
    assert all(gradient.any() for gradient in found[0][:2])


def test_pickled_weights_are_neither_loaded_nor_sent_for_conversion(tmp_path, monkeypatch):
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    tokenizer, model = tiny_bert()
    tokenizer.save_pretrained(tmp_path)
    model.config.save_pretrained(tmp_path)
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(UnavailableError, match="safetensors"):
        load_transformer(str(tmp_path), "main")
    assert os.environ["DISABLE_SAFETENSORS_CONVERSION"] == "true"

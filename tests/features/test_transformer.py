import shutil
import string

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from support.tiny_transformers import saved, tiny_bert, tiny_roberta

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.corpus.records import text_from_words
from treewise.features.transformer import FrozenTransformer


@pytest.fixture(scope="module", params=[tiny_bert, tiny_roberta])
def folder(request, tmp_path_factory):
    return saved(request.param, tmp_path_factory.mktemp("model"))


def units(words):
    text = text_from_words(words)
    return text.raw, text.tokens


def reference(name, raw, spans):
    """The library's own single pass, pooled by its own map from pieces to characters."""
    encoding = transformers.AutoTokenizer.from_pretrained(name)(raw, return_tensors="pt")
    with torch.no_grad():
        model = transformers.AutoModel.from_pretrained(name)
        states = torch.stack(model(**encoding, output_hidden_states=True).hidden_states, 2)[0]
    covered = [set(range(*encoding.token_to_chars(i) or (0,))) for i in range(len(states))]
    pieces = [[i for i, own in enumerate(covered) if own & set(range(*span))] for span in spans]
    return torch.stack([states[own].mean(0) for own in pieces]).numpy()


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, atol=4e-3, rtol=2e-3)


def test_batched_texts_match_single_passes(folder, monkeypatch):
    monkeypatch.setattr("treewise.features.transformer._SORTED_PIECES", 30)
    texts = [
        units(["the", "owl"]),
        ("ab😀 c\u00a0𠀀\u3000de", [(0, 2), (2, 3), (4, 5), (6, 7), (8, 10)]),
        units(["a"]),
        ("the end", [(0, 1), (1, 3), (4, 7)]),  # two units may share a piece
    ]
    encoder = FrozenTransformer(folder)
    assert (encoder.layers, encoder.size) == (3, 8)
    for text, states in zip(texts, encoder.encode(texts), strict=True):
        assert states.dtype == np.float16
        assert_close(states, reference(folder, *text))


def test_a_long_text_is_windowed_with_context_on_both_sides(folder):
    rng = np.random.default_rng(0)
    words = list(rng.choice(list(string.ascii_lowercase), 100))
    (states,) = FrozenTransformer(folder).encode([units(words)])
    assert len(states) == 100
    # Windows of 40 pieces with margins of 5. The lead keeps RoBERTa's piece for a spaced word.
    for start, first, end in [(0, 0, 35), (30, 35, 65), (60, 65, 100)]:
        raw, spans = units(words[start : start + 40])
        lead = min(start, 1)
        window = reference(folder, " " * lead + raw, [(a + lead, b + lead) for a, b in spans])
        assert_close(states[first:end], window[first - start : end - start])


def test_units_without_pieces_get_a_neighbours_state(folder):
    texts = [("a  b", [(0, 1), (2, 2), (3, 4)]), ("\x00", [(0, 1)]), ("", []), ("\ud800", [(0, 1)])]
    gap, control, empty, surrogate = FrozenTransformer(folder).encode(texts)
    assert np.isfinite(gap).all() and gap[1].any()
    assert control.shape == surrogate.shape == (1, 3, 8) and control.any()
    assert empty.shape == (0, 3, 8)


def test_special_tokens_in_a_text_stay_text(folder):
    texts = [(raw, [(0, 1), (1, 2)]) for raw in ("[SEP]", "<pad>")]
    for states in FrozenTransformer(folder).encode(texts):
        assert not np.array_equal(states[0], states[1])


def test_incomplete_models_are_refused(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model")
    (copy / "tokenizer.json").unlink()
    with pytest.raises(TreewiseError, match="tokenizer"):
        FrozenTransformer(str(copy))
    copy = shutil.copytree(folder, copy, dirs_exist_ok=True)
    weights = load_file(copy / "model.safetensors")
    del weights["embeddings.word_embeddings.weight"]
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(TreewiseError, match="lacks weights"):
        FrozenTransformer(str(copy))
    (copy / "model.safetensors").rename(copy / "pytorch_model.bin")
    with pytest.raises(UnavailableError, match="safetensors"):
        FrozenTransformer(str(copy))


def test_a_pretrained_model(require):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        encoder = FrozenTransformer(name)
    except UnavailableError as error:
        require(False, str(error))
    short = units(["Unparseable", "sentences", "exist", "."])
    dropped = units(["soft", "\u200b", "rain"])
    states = list(encoder.encode([units(["word"] * 600), short, dropped]))
    assert states[0].shape == (600, 7, 384)
    assert_close(states[1], reference(name, *short))
    np.testing.assert_array_equal(states[2][1], states[2][0])


def test_bfloat16_rounds_the_states_and_keeps_them_close(folder, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"amx_bf16": True})
    text = units(["the", "owl"])
    (exact,), (rounded,) = (
        FrozenTransformer(folder, bfloat16=half).encode([text]) for half in (False, True)
    )
    assert 0 < np.abs(rounded - exact).max() < 0.1

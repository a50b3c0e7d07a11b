import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.spatial.distance import pdist
from support.tiny_transformers import saved, tiny_bert
from support.training import control_params, folders, run_in

from treewise.features.input_embeddings import input_embeddings
from treewise.features.store import Features


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return saved(tiny_bert, tmp_path_factory.mktemp("model"))


def test_words_lie_as_far_apart_as_the_means_of_their_pieces(folder):
    pieces = {"the": ["the"], "ab": ["a", "##b"], "Cab": ["c", "##a", "##b"], "a?": ["a"]}
    table = load_file(f"{folder}/model.safetensors")["embeddings.word_embeddings.weight"]
    numbers = tiny_bert()[0].get_vocab()
    expected = [table[[numbers[piece] for piece in own]].mean(0) for own in pieces.values()]
    found = input_embeddings(folder, "main", pieces)
    np.testing.assert_allclose(pdist([found[word] for word in pieces]), pdist(expected), rtol=1e-4)


def test_a_word_without_a_known_piece_gets_no_vector(folder):
    assert list(input_embeddings(folder, "main", ["猫", "", "cat"])) == ["cat"]


def test_a_vector_does_not_depend_on_the_other_words(folder):
    alone, among = (input_embeddings(folder, "main", words) for words in (["cat"], ["cat", "dog"]))
    np.testing.assert_array_equal(alone["cat"], among["cat"])


def test_extra_words_are_whole_words_of_the_vocabulary(folder):
    assert list(input_embeddings(folder, "main", ["cat"], extra=8)) == ["the", "a", "b", "cat"]
    assert len(input_embeddings(folder, "main", [], extra=1000)) == 27


def test_a_wide_transformer_is_reduced_to_300_components(small_transformer):
    found = input_embeddings(small_transformer, "main", ["cat", "kitten", "parliament"])
    assert found["cat"].shape == (300,) and found["cat"].dtype == np.float32
    to_kitten, to_parliament, _ = pdist(
        [found[w] for w in ("cat", "kitten", "parliament")], "cosine"
    )
    assert to_kitten < to_parliament


def test_a_run_starts_from_the_vectors_of_the_transformer_that_it_names(tmp_path, folder):
    params = control_params("document", ["bilstm"], epochs=1, vectors="own", vector_scale=None)
    [run] = folders(run_in(tmp_path, params | {"vectors": {"own": {"transformer": folder}}}))
    [made] = (Features.load(path.parent) for path in tmp_path.rglob("features.json"))
    table = load_file(run / "model/weights.safetensors")["words.embeddings.word.weight"]
    row = table[made.vocabulary.symbols["word"].index("the")]
    np.testing.assert_array_equal(row, input_embeddings(folder, "main", ["the"])["the"])

"""Word vectors from a transformer's input embeddings. None of its layers is run."""

from collections.abc import Collection

import numpy as np
from sklearn.decomposition import PCA

from treewise.features.hub import load_transformer
from treewise.features.pieces import split_text

_WIDTH = 300  # that of the usual word vectors, so that a model keeps its size


def input_embeddings(
    name: str, revision: str, wanted: Collection[str], extra: int = 0
) -> dict[str, np.ndarray]:
    """A word gets the mean of its known pieces, and no entry if the tokenizer knows none.

    The first `extra` entries of the tokenizer's vocabulary are added, if they are whole words.
    """
    loaded = load_transformer(name, revision)
    tokenizer, unknown = loaded.cutter.tokenizer, loaded.cutter.layout.unknown
    table = loaded.encoder.get_input_embeddings().weight.detach().numpy()
    table = PCA(min(_WIDTH, *table.shape), svd_solver="covariance_eigh").fit_transform(table)
    entries = (tokenizer.decode([piece]).strip() for piece in range(min(extra, len(table))))
    vectors = {}
    for word in (*filter(str.isalnum, entries), *sorted(wanted)):
        if known := [
            piece for piece in split_text(tokenizer, word, unknown)[0] if piece != unknown
        ]:
            vectors[word] = table[known].mean(0)
    return vectors

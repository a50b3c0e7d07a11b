"""From questions to TF-IDF rows. Features are kept as hashes, so no strings pile up."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_matrix, hstack, vstack
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import TfidfTransformer

from treewise.components.lessons import Fitted, Question
from treewise.linear.features import extractor

HASHER = FeatureHasher(2**31 - 1, input_type="string", alternate_sign=False, dtype=np.float32)
BATCH_CHARACTERS = 500_000
ROOMY = 100_000  # a block with more features than this loses those that only one question has


def count(task: str, questions: Sequence[Question]) -> Iterator[list[csr_matrix]]:
    """For each batch of questions, each block's counts by hash."""
    extract, batch, characters = extractor(task), [], 0
    for number, question in enumerate(questions, 1):
        batch.append(extract(question))
        characters += sum(map(len, question.texts)) + 20
        if characters > BATCH_CHARACTERS or number == len(questions):
            yield [HASHER.transform(block) for block in zip(*batch, strict=True)]
            batch, characters = [], 0


def vocabulary(batches: Sequence[list[csr_matrix]]) -> Fitted:
    """Each block's sorted hashes and their inverse document frequencies."""
    fitted: Fitted = {}
    for block, parts in enumerate(zip(*batches, strict=True)):
        # The leading -1 is no feature's hash. With it no block is empty.
        found = np.concatenate([np.array([-1], np.int32), *(part.indices for part in parts)])
        hashes, uses = np.unique(found, return_counts=True)
        hashes = hashes[(uses > 1) | (len(hashes) <= ROOMY) | (hashes < 0)]
        tfidf = TfidfTransformer().fit(_known(hashes, vstack(parts)).astype(np.float64))
        fitted[f"hashes.{block}"], fitted[f"idf.{block}"] = hashes, tfidf.idf_.astype(np.float32)
    return fitted


def weigh(fitted: Fitted, batches: Iterable[list[csr_matrix]]) -> csr_matrix:
    rows = [hstack([_block(fitted, *item) for item in enumerate(batch)]) for batch in batches]
    return vstack(rows, format="csr")


def _block(fitted: Fitted, block: int, counts: csr_matrix) -> csr_matrix:
    tfidf = TfidfTransformer(sublinear_tf=True)
    tfidf.idf_ = fitted[f"idf.{block}"]
    return tfidf.transform(_known(fitted[f"hashes.{block}"], counts), copy=False)


def _known(hashes: np.ndarray, counts: csr_matrix) -> csr_matrix:
    """The counts of these hashes alone, with a column for each."""
    columns = np.searchsorted(hashes, counts.indices, side="right") - 1
    values = np.where(hashes[columns] == counts.indices, counts.data, 0)
    rows = csr_matrix((values, columns, counts.indptr.copy()), (counts.shape[0], len(hashes)))
    rows.eliminate_zeros()
    return rows

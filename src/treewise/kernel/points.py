"""From blocks to points in one space, and the Gaussian kernel between points.

Every block has unit length, or about that, so the kernel is exp(mean cosine - 1).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from treewise.kernel.readings import Array
from treewise.kernel.views.blocks import Block

Column = Any  # one block of many decisions: a CSR matrix for bags, and else an array
Scaling = dict[str, Array]  # what was learned of each block, without labels

_HASHER = FeatureHasher(2**31 - 1, input_type="string", alternate_sign=False, dtype=np.float32)
_BATCH = 500
_FARTHEST = 4  # standard deviations, beyond which a measurement is cut
_SPREAD = 0.5


@dataclass(frozen=True)
class Points:
    dense: Array
    bags: sparse.csr_matrix
    # Squared. They include the features that no training decision has, which `bags` lacks.
    lengths: Array

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, rows: Array | slice) -> "Points":
        return Points(self.dense[rows], self.bags[rows], self.lengths[rows])


def kernel(rows: Points, columns: Points) -> Array:
    products = rows.dense @ columns.dense.T
    if rows.bags.shape[1]:
        products += safe_sparse_dot(rows.bags, columns.bags.T, dense_output=True)
    products -= rows.lengths[:, None] / 2
    products -= columns.lengths / 2
    return np.exp(products, out=products)


def columns_of(decisions: Iterable[list[Block]]) -> list[Column]:
    """Bags become counts by hash, sums unit vectors, and measurements stay in double precision."""
    batches, stream = [], iter(decisions)
    while batch := list(islice(stream, _BATCH)):
        batches.append([_column(blocks) for blocks in zip(*batch, strict=True)])
    return [
        sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)
        for parts in zip(*batches, strict=True)
    ]


def _column(blocks: Sequence[Block]) -> Column:
    if isinstance(blocks[0], list):
        return _HASHER.transform(blocks)
    if isinstance(blocks[0], tuple):
        return np.array(blocks, np.float64)
    return normalize(np.array(blocks)).astype(np.float16)  # which halves the peak of memory


def scaling_of(columns: Sequence[Column]) -> Scaling:
    scaling = {}
    for block, column in enumerate(columns):
        if isinstance(column, sparse.csr_matrix):
            # The leading -1 is no feature's hash. It stands for all that are unknown.
            hashes, uses = np.unique(np.append(column.indices, -1), return_counts=True)
            scaling[f"{block}.hashes"] = hashes.astype(np.int32)
            scaling[f"{block}.rarity"] = 1 + np.log(column.shape[0] / uses, dtype=np.float32)
        elif column.dtype == np.float64:
            scaling[f"{block}.centre"] = column.mean(axis=0)
            scaling[f"{block}.spread"] = np.maximum(column.std(axis=0), 1e-3)
        else:
            filled = max(int(column.any(axis=1).sum()), 1)
            scaling[f"{block}.centre"] = column.sum(axis=0, dtype=np.float32) / filled
    return scaling


def points_of(columns: Sequence[Column], scaling: Scaling) -> Points:
    count, share = columns[0].shape[0], np.float32(len(columns) ** -0.5)
    dense, bags = [np.zeros((count, 0), np.float32)], [sparse.csr_matrix((count, 0), dtype="f")]
    lengths = np.zeros(count, np.float32)
    for block, column in enumerate(columns):
        if f"{block}.hashes" in scaling:
            bags.append(_bag(column, scaling[f"{block}.hashes"], scaling[f"{block}.rarity"]))
            lengths += column.getnnz(axis=1) > 0
            continue
        centred = column - scaling[f"{block}.centre"]
        if f"{block}.spread" in scaling:
            standard = np.clip(centred / scaling[f"{block}.spread"], -_FARTHEST, _FARTHEST)
            dense.append((standard * _SPREAD / column.shape[1] ** 0.5).astype(np.float32))
        else:
            dense.append(normalize(centred) * column.any(axis=1, keepdims=True))
        lengths += row_norms(dense[-1], squared=True)
    return Points(np.hstack(dense) * share, sparse.hstack(bags, "csr") * share, lengths * share**2)


def places_of(features: Iterable[str], scaling: Scaling) -> Array:
    """The columns of `Points.bags` that hold these features."""
    hashes = [own for key, own in scaling.items() if key.endswith(".hashes")]
    return np.flatnonzero(np.isin(np.concatenate(hashes), _HASHER.transform([features]).indices))


def _bag(counts: sparse.csr_matrix, hashes: Array, rarity: Array) -> sparse.csr_matrix:
    places = np.searchsorted(hashes, counts.indices, side="right") - 1
    places[hashes[places] != counts.indices] = 0
    values = (1 + np.log(counts.data)) * rarity[places]
    shape = counts.shape[0], len(hashes)
    bag = normalize(sparse.csr_matrix((values, places, counts.indptr.copy()), shape))
    bag.data[bag.indices == 0] = 0
    bag.eliminate_zeros()
    return bag

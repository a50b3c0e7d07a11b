"""Finds the pairs of texts that are nearly the same, in near-linear time.

MinHash (Broder, 1997) proposes pairs and an exact count decides. So no pair is wrong, though one
at the threshold is missed about once in 200.
"""

import zlib
from collections.abc import Sequence

import numpy as np

LONG_ENOUGH = 10  # words; in a shorter text one word may well decide the label
SHARED = 0.8  # of the larger text's bigrams

_BANDS, _ROWS = 24, 4
_NEIGHBOURS = 3  # how far along a bucket to look, so that a full one costs no more than its size
_AGREEING = 0.45  # of two signatures; 0.67 is expected at the threshold
_TEXTS_AT_ONCE, _BIGRAMS_AT_ONCE = 5_000, 1_000_000
_HALF = np.uint64(32)


def similar_pairs(texts: Sequence[str]) -> np.ndarray:
    """Positions, of shape (2, pairs). Spaces part the words; no bigram crosses a line break."""
    if len(texts) < 2:
        return np.zeros((2, 0), np.int64)
    batches = range(0, len(texts), _TEXTS_AT_ONCE)
    keys = np.concatenate([_bigrams(texts[i : i + _TEXTS_AT_ONCE], i) for i in batches])
    sizes = np.bincount((keys >> _HALF).astype(np.int64), minlength=len(texts))
    is_long = sizes >= LONG_ENOUGH - 1
    if is_long.sum() < 2:
        return np.zeros((2, 0), np.int64)
    bigrams = keys[np.repeat(is_long, sizes)].astype(np.uint32)
    pairs = np.flatnonzero(is_long)[_candidates(bigrams, sizes[is_long])]
    pairs = pairs[:, sizes[pairs].min(0) / sizes[pairs].max(0) >= SHARED]
    return pairs[:, _in_common(keys, sizes, pairs) / sizes[pairs].max(0) >= SHARED]


def _mixed(values: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def _distinct(values: np.ndarray) -> np.ndarray:
    values = np.sort(values)  # much faster than np.unique, which hashes
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def _bigrams(texts: Sequence[str], first: int) -> np.ndarray:
    """Sorted and distinct: the text's position in the high half, the bigram's hash in the low."""
    lines = [
        (position, line)
        for position, text in enumerate(texts, first)
        for line in text.encode().split(b"\n")
    ]
    words = np.fromiter((zlib.crc32(w) for _, line in lines for w in line.split(b" ")), np.uint64)
    line_of = np.repeat(np.arange(len(lines)), [line.count(b" ") + 1 for _, line in lines])
    owners = np.array([position for position, _ in lines], np.uint64)[line_of[1:]]
    keys = owners << _HALF | _mixed(words[:-1] << _HALF | words[1:]) >> _HALF
    return _distinct(keys[line_of[:-1] == line_of[1:]])


def _candidates(bigrams: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    starts, count = np.cumsum(sizes) - sizes, len(sizes)
    factors = _mixed(np.arange(1, _BANDS * _ROWS + 1, dtype=np.uint64)).astype(np.uint32) | 1
    buckets = np.zeros((_BANDS, count), np.uint64)
    signatures = np.empty((count, len(factors)), np.uint8)
    for index, factor in enumerate(factors):
        least = np.minimum.reduceat(bigrams * factor, starts)
        buckets[index // _ROWS] = _mixed(buckets[index // _ROWS] ^ least)
        signatures[:, index] = least.astype(np.uint8)
    found = []
    for band, bucket in enumerate(buckets):
        # Within a bucket, those that share another band too lie side by side.
        order = np.argsort(bucket >> _HALF << _HALF | buckets[band - 1] >> _HALF, kind="stable")
        for step in range(1, _NEIGHBOURS + 1):
            pairs = np.stack([order[:-step], order[step:]])
            first, second = np.sort(pairs[:, bucket[pairs[0]] == bucket[pairs[1]]], axis=0)
            alike = (signatures[first] == signatures[second]).mean(1) >= _AGREEING
            found.append(first[alike] * count + second[alike])
    return np.stack(np.divmod(_distinct(np.concatenate(found)), count))


def _in_common(keys: np.ndarray, sizes: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """How many bigrams each pair shares."""
    from scipy.sparse import csr_array

    rows = np.concatenate([[0], np.cumsum(sizes)])
    _, columns = np.unique(keys.astype(np.uint32), return_inverse=True)
    has = csr_array((np.ones(len(keys), bool), columns, rows))
    parts = np.array_split(pairs, sizes[pairs[0]].sum() // _BIGRAMS_AT_ONCE + 1, axis=1)
    return np.concatenate([(has[first] * has[second]).sum(axis=1) for first, second in parts])

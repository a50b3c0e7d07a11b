"""The corpora of `quick_test.py`: training files only, parsed once and kept in a folder."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from treewise.config.data import Dataset, Hosts, Parser, Source
from treewise.config.loading import load_params
from treewise.corpus.formats import reader
from treewise.corpus.formats.request import Request
from treewise.corpus.groups import document_of
from treewise.corpus.records import Example, Text
from treewise.corpus.sources import fetch, matching_files
from treewise.corpus.storage import read_examples, write_records
from treewise.features.vectors import spacy_vectors
from treewise.parsing import Backend, open_parser

PIPELINES = {"en": "en_core_web_lg", "zh": "zh_core_web_md"}
# How many decisions of each corpus are parsed. The first six also serve as large held-out sets.
SIZES = dict.fromkeys(("semeval", "sst5", "mams", "paws", "ddi", "atec-20k"), 8000) | {
    **dict.fromkeys(("zh-literature", "thucnews-10k", "qqp-10k", "cola"), 3000),
    **dict.fromkeys(("ewt-src", "gum-nel", "gum-coref"), 3000),
    "movie-scale": 1600,
}
PAWS = Dataset(
    task="pair",
    format="delimited",
    options={"columns": ["skip", "text_a", "text_b", "label"], "labels": [0, 1], "tokenised": True},
    source=Source(
        repository="mizt07/paraphrase-generation",
        commit="cafd8a31128a70bfcafff4cec6135ab5d4517c30",
        paths=["data/paws/dev.tsv"],
    ),
    splits={"train": "**/dev.tsv"},
)


@dataclass(frozen=True)
class Pool:
    dataset: Dataset
    examples: list[Example]
    groups: np.ndarray  # of each example
    table: dict[str, np.ndarray]

    @property
    def task(self) -> str:
        return self.dataset.task

    @property
    def metric(self) -> str:
        return self.dataset.metric

    def vectors(self, text: Text) -> np.ndarray:
        unknown = np.zeros_like(next(iter(self.table.values())))
        return np.array([self.table.get(word, unknown) for word in text.words])


def load_pool(name: str, folder: Path) -> Pool:
    dataset = PAWS if name == "paws" else load_params(Path()).datasets[name]
    parses, vectors = folder / f"{name}.jsonl.gz", folder / f"{name}.npz"
    if not parses.exists():
        examples = _parsed(_sample(_read(dataset, folder / name), SIZES[name]), dataset)
        words = {word for example in examples for text in example.texts for word in text.words}
        table = spacy_vectors(PIPELINES[dataset.language], words)
        np.savez(vectors, words=list(table), vectors=list(table.values()))
        write_records(parses, examples)
    examples, stored = list(read_examples(parses)), np.load(vectors)
    table = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
    return Pool(dataset, examples, _groups(examples), table)


def draw(groups: np.ndarray, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows of whole groups that have about `size` rows in all, and the other rows."""
    sizes = np.bincount(groups)
    order = rng.permutation(len(sizes))
    inside = np.isin(groups, order[np.cumsum(sizes[order]) - sizes[order] / 2 <= size])
    return np.flatnonzero(inside), np.flatnonzero(~inside)


def _read(dataset: Dataset, folder: Path) -> list[Example]:
    root = fetch(dataset.source, folder, [], Hosts()).root
    files = [file for pattern in dataset.splits["train"] for file in matching_files(root, pattern)]
    request = Request(root, files, "train", dataset.task, dataset.options, lambda note: None)
    examples = [example for example in reader(dataset.format)(request) if example.instances]
    if dataset.format in ("gum", "ewt", "brat"):
        return examples  # a thousand decisions would be a handful of documents
    return [replace(example, group=document_of(example, dataset.format)) for example in examples]


def _groups(examples: list[Example]) -> np.ndarray:
    """Examples that share a document or a text are one group."""
    nodes: dict[str, int] = {}
    links = [
        (row, nodes.setdefault(key, len(examples) + len(nodes)))
        for row, example in enumerate(examples)
        for key in (example.group, *(text.raw for text in example.texts))
        if key
    ]
    graph = coo_array((np.ones(len(links)), np.array(links).T), (len(examples) + len(nodes),) * 2)
    return connected_components(graph, directed=False)[1][: len(examples)]


def _sample(examples: list[Example], size: int) -> list[Example]:
    """Whole groups, leaving out those that would be a fifth of a sample of 1,000."""
    groups = _groups(examples)
    sizes = np.bincount(groups, [len(example.instances) for example in examples])
    order = np.random.default_rng(0).permutation(np.flatnonzero(sizes < 200))
    kept = np.isin(groups, order[np.cumsum(sizes[order]) <= size])
    return [examples[row] for row in np.flatnonzero(kept)]


def _parsed(examples: list[Example], dataset: Dataset) -> list[Example]:
    """Gold trees and tags are replaced too."""
    texts = list(dict.fromkeys(text for example in examples for text in example.texts))
    found = _parser(dataset.language).parse(texts, dataset.one_sentence)
    parses = {text: replace(one.text, tree=None) for text, one in zip(texts, found, strict=True)}
    return [replace(e, texts=tuple(parses[text] for text in e.texts)) for e in examples]


@cache
def _parser(language: str) -> Backend:
    return open_parser(Parser(kind="spacy", model=PIPELINES[language]), language)

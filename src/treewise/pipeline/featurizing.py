"""The steps that turn a parsed corpus into what training reads."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from treewise.common import packs
from treewise.common.errors import TreewiseError
from treewise.common.files import files_sha256, write_json
from treewise.common.pretrained import local_copy, transformer_sha256
from treewise.config.data import Parser, Transformer, Vectors
from treewise.config.features import FeatureSettings, Partition
from treewise.config.run import PARSED
from treewise.corpus import folds
from treewise.corpus.records import Example
from treewise.corpus.sources import matching_files
from treewise.corpus.storage import read_splits, read_summary, source_name
from treewise.features import vocabulary
from treewise.features.states import StoredStates, write_states
from treewise.features.store import write_features
from treewise.features.vectors import read_vectors, spacy_vectors
from treewise.parsing import tokenize
from treewise.pipeline.parsing import parsed_splits, rejected_texts
from treewise.pipeline.receipts import Receipt

FORMAT_VERSION = 1
log = logging.getLogger(__name__)


def features(
    output: Path,
    examples: Path,
    parsed: Path | None,
    vector_file: Path | None,
    partition: Partition,
    settings: FeatureSettings,
    format: str,
    language: str,
    parser: Parser | None,
    vectors: Vectors | None,
    extra_words: int,
) -> None:
    folder = examples.parent
    splits = parsed_splits(examples, parsed) if parsed else read_splits(folder)
    if settings.reads == "text" and not settings.forest:  # such a learner needs no parser
        plain = partial(tokenize, language=language)
        splits = {
            n: [replace(e, texts=(*map(plain, e.texts),)) for e in s] for n, s in splits.items()
        }
    splits = folds.partition(splits, folder, format, partition.fold, partition.train_size)
    notes = []
    if partition.train_size:
        notes.append(f"The training set is cut down to {len(splits['train']):,} examples.")
    if rejected := parsed and rejected_texts(parsed):
        listed = "; ".join(rejected[:5]) + "; the parsing logs list the rest" * (len(rejected) > 5)
        notes.append(
            f"Kept without a tree, as the parser rejected them: {len(rejected)} ({listed})."
        )
    checksums = {
        "source": read_summary(folder)["sha256"],
        "examples": files_sha256(folder, folder.glob("*.jsonl.gz")),
    }
    look_up = _look_up(vectors, vector_file, extra_words) if vectors else None
    trees = _origin_of_trees(settings, parser, splits)
    checksums = {name: value for name, value in checksums.items() if value}
    for note in write_features(
        output.parent, splits, settings, look_up, trees, checksums, notes
    ).notes:
        log.info(note)


def _look_up(
    vectors: Vectors, receipt: Path | None, extra: int
) -> Callable[[Collection[str]], vocabulary.WordVectors]:
    if vectors.source is None or receipt is None:
        return partial(spacy_vectors, str(vectors.spacy), extra=extra)
    folder = Path(Receipt.load(receipt).root)
    if len(found := matching_files(folder, next(iter(vectors.source.paths), "*"))) != 1:
        cause = f"vectors are one file, and here are {len(found)}"
        raise TreewiseError(cause, "Name it in the source's paths.", file=folder)
    return partial(read_vectors, found[0], extra=extra)


def _origin_of_trees(
    settings: FeatureSettings, parser: Parser | None, splits: Mapping[str, list[Example]]
) -> dict[str, str]:
    parses = _origin_of_parses(parser, splits)
    if settings.trees == PARSED:
        redrawn = f", {100 * settings.corruption:g}% redrawn" if settings.corruption else ""
        return {structure: origin + redrawn for structure, origin in parses.items()}
    needs_parses = {
        "dependencies": settings.source.uses_locality and settings.source.has_edges,
        "constituents": settings.reads_parsed_nodes,
    }
    return {
        structure: f"{settings.trees} (parses: {parses[structure]})" if needs else settings.trees
        for structure, needs in needs_parses.items()
        if structure in parses or not needs
    }


def _origin_of_parses(parser: Parser | None, splits: Mapping[str, list[Example]]) -> dict[str, str]:
    texts, origins = [text for example in splits["train"] for text in example.texts], {}
    if all(text.heads is not None for text in texts):
        origins["dependencies"] = _title(parser)
        origins["constituents"] = f"projected from dependencies ({_title(parser)})"
    if all(text.tree is not None for text in texts):
        origins["constituents"] = _title(parser if parser and parser.constituents else None)
    return origins


def _title(parser: Parser | None) -> str:
    if parser is None:
        return "given with the corpus"
    name = {"spacy": "spaCy", "corenlp": "CoreNLP", "stanza": "Stanza"}[parser.kind]
    return f"{name} {Path(parser.model).name}".strip()


def states(output: Path, examples: Path, transformer: Transformer, device: str) -> None:
    stored = cached_states(examples, transformer, device)
    write_json(output, {"layers": stored.layers, "size": stored.size}, FORMAT_VERSION)


def check_unchanged(transformer: Transformer) -> None:
    name = transformer.name
    folder = local_copy(name, transformer.revision)
    if folder and transformer_sha256(folder) != transformer.sha256:
        remedy = "Run the same command again: it takes the new ones, and trains on them."
        raise TreewiseError(f"{name} has other files than when its runs were planned", remedy)


def cached_states(examples: Path, transformer: Transformer, device: str) -> StoredStates:
    """Of the corpus's texts. Those that the cache lacks are computed now."""
    corpus = (example for split in read_splits(examples.parent).values() for example in split)
    raws = sorted({text.raw for example in corpus for text in example.texts}, key=len)
    texts = {packs.key_of(raw): raw for raw in raws}

    def write(pack: Path, keys: list[int]) -> None:
        from treewise.features.transformer import FrozenTransformer
        from treewise.training.devices import choose_device

        name, revision = transformer.name, transformer.revision
        model = FrozenTransformer(name, revision, choose_device(device).type, transformer.bfloat16)
        check_unchanged(transformer)
        log.info("encoding %d texts with %s", len(keys), name)
        write_states(pack, model.read(texts[key] for key in keys))

    return StoredStates(
        packs.filled(Path(transformer.cache), source_name(examples.parent), texts, write)
    )

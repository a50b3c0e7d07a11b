"""The step that turns a parsed corpus into what training reads."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treewise.common.errors import TreewiseError
from treewise.config.arms import as_file_name
from treewise.config.features import FeatureSettings
from treewise.config.run import GIVEN_TREES, PARSED
from treewise.corpus.records import Example
from treewise.corpus.sources import matching_files
from treewise.corpus.storage import read_splits, read_summary
from treewise.steps.download import Files, ParserModel, TransformerModel
from treewise.steps.parse import Parsing, parsed_splits
from treewise.steps.read import Corpus
from treewise.steps.recipes import Recipe, checksum_of
from treewise.steps.states import Transformer, cached_states, check_unchanged
from treewise.steps.versions import component_versions, step_version

if TYPE_CHECKING:
    from treewise.features.vocabulary import WordVectors


@dataclass(frozen=True)
class Encoding:
    """One fold, training size and tree source of a corpus. Runs that agree in these share it."""

    corpus: Corpus
    parsing: Parsing | None  # None if the corpus's own annotation is used, or none is needed
    features: FeatureSettings
    fold: int | None
    train_size: int | None
    vectors: Files | ParserModel | TransformerModel | None
    extra_words: int
    transformer: Transformer | None
    receipts: dict[str, str]  # of the `parser`, `vectors` and `transformer` that it has

    @property
    def name(self) -> str:
        """Such as `parser-spacy.vectors-glove.trees-local.fold-2`."""
        values: dict[str, Any] = {kind: Path(path).name for kind, path in self.receipts.items()}
        values |= self.features.model_dump(exclude_defaults=True, exclude={"task"})
        half = self.transformer and self.transformer.bfloat16
        axes = {"fold": self.fold, "train_size": self.train_size, "extra_words": self.extra_words}
        values |= {key: value for key, value in (axes | {"bfloat16": half}).items() if value}
        parts = [key if value is True else f"{key}-{value}" for key, value in values.items()]
        return as_file_name(".".join(parts)) or "plain"

    def method(self) -> dict[str, Any]:
        """What the names in a run's settings stand for."""
        return {
            "parsing": self.parsing and self.parsing.method(),
            "vectors": self.vectors and self.vectors.settings(),
            "language": self.corpus.definition.language,
        }

    def settings(self) -> dict[str, Any]:
        """For its recipe. The other settings are in its folder's name."""
        trees = component_versions([self.features.source])
        return self.method() | trees | {"code": step_version("encode")}


def encode(
    folder: Path,
    encoding: Encoding,
    examples: Path,
    parses: Sequence[Path],
    receipts: Mapping[str, Path],
    cache: Path,
    device: str,
) -> None:
    recipe = Recipe(folder, encoding.settings(), [examples, *parses, *receipts.values()])
    if not recipe.begin():
        return
    from treewise.features.store import write_features
    from treewise.training.record import write_split_ids

    splits, notes = encoded_splits(encoding, examples, parses)
    checksums = {"source": read_summary(examples)["sha256"], "examples": checksum_of(examples)}
    write_features(
        folder,
        splits,
        encoding.features,
        look_up=vector_source(encoding, receipts["vectors"]) if encoding.vectors else None,
        trees=_origin_of_trees(encoding, splits["train"]),
        checksums={name: value for name, value in checksums.items() if value},
        notes=notes,
    )
    write_split_ids(folder, {name: [e.id for e in own] for name, own in splits.items()})
    if encoding.transformer and encoding.transformer.is_frozen:
        cached_states(examples, encoding.transformer, receipts["transformer"], cache, device)
    recipe.finish()


def encoded_splits(
    encoding: Encoding, examples: Path, parses: Sequence[Path]
) -> tuple[dict[str, list[Example]], list[str]]:
    """The parsed examples of its fold and size, and what tables must say of them."""
    from treewise.corpus.folds import partition
    from treewise.parsing import tokenize

    dataset, notes = encoding.corpus.definition, []
    splits, rejected = parsed_splits(examples, parses) if parses else (read_splits(examples), [])
    if encoding.features.reads == "text" and not encoding.features.forest:  # it needs no parser
        plain = partial(tokenize, language=dataset.language)
        splits = {
            name: [replace(example, texts=tuple(map(plain, example.texts))) for example in own]
            for name, own in splits.items()
        }
    splits = partition(splits, examples, dataset.format, encoding.fold, encoding.train_size)
    if encoding.train_size:
        notes.append(f"The training set is cut down to {len(splits['train']):,} examples.")
    if rejected:
        count, first = len(rejected), "; ".join(rejected[:3])
        notes.append(f"Kept without a tree, as the parser rejected them: {count} ({first}).")
    return splits, notes


def vector_source(encoding: Encoding, receipt: Path) -> Callable[[Collection[str]], WordVectors]:
    from treewise.features.vectors import read_vectors, spacy_vectors

    vectors, extra = encoding.vectors, encoding.extra_words
    if isinstance(vectors, ParserModel):
        return partial(spacy_vectors, vectors.parser.model, extra=extra)
    if isinstance(vectors, TransformerModel):
        from treewise.features.input_embeddings import input_embeddings

        check_unchanged(vectors, receipt)
        return partial(input_embeddings, vectors.name, vectors.revision, extra=extra)
    assert vectors is not None
    folder = vectors.folder(receipt)
    if len(found := matching_files(folder, next(iter(vectors.sources[0].paths), "*"))) != 1:
        cause = f"vectors are one file, and here are {len(found)}"
        raise TreewiseError(cause, "Name it in the source's paths.", file=folder)
    return partial(read_vectors, found[0], extra=extra)


def _origin_of_trees(encoding: Encoding, train: list[Example]) -> dict[str, str]:
    """Where the dependencies and the constituents come from, in words."""
    settings = encoding.features
    parses = _origin_of_parses(encoding.parsing, train)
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


def _origin_of_parses(parsing: Parsing | None, train: list[Example]) -> dict[str, str]:
    from treewise.parsing import describe

    title = describe(parsing.parser, parsing.language) if parsing else GIVEN_TREES
    texts, origins = [text for example in train for text in example.texts], {}
    if all(text.heads is not None for text in texts):
        origins["dependencies"] = title
        origins["constituents"] = f"projected from dependencies ({title})"
    if all(text.tree is not None for text in texts):
        origins["constituents"] = title if parsing and parsing.parser.constituents else GIVEN_TREES
    return origins

"""The jobs that turn a parsed corpus into what training reads."""

import logging
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path

from filelock import FileLock

from treewise.config.data import Parser
from treewise.corpus.records import Example
from treewise.corpus.sources import matching_files
from treewise.errors import TreewiseError
from treewise.features.states import StoredStates, write_states
from treewise.features.store import Features, distinct_inputs
from treewise.features.vectors import read_vectors, spacy_vectors
from treewise.features.vocabulary import Vectors, build_vocabulary
from treewise.files import files_sha256, remove_abandoned, write_json
from treewise.pipeline.jobs import FeaturesJob, StatesJob
from treewise.pipeline.prepare import corpus_checksum, parsed_splits, rejected_texts

FORMAT_VERSION = 1
log = logging.getLogger(__name__)


def features(job: FeaturesJob) -> None:
    splits = parsed_splits(job.parsed)
    vocabulary, pretrained = build_vocabulary(splits, job.settings, _vector_source(job))
    notes = [
        f"Pretrained vectors cover {share:.1f}% of the training set's {kind}s."
        for kind, share in pretrained.coverage.items()
    ]
    if rejected := rejected_texts(job.parsed):
        listed = "; ".join(rejected[:5]) + (
            "; the parsing logs list the rest" * (len(rejected) > 5)
        )
        notes.append(
            f"Kept without a tree, as the parser rejected them: {len(rejected)} ({listed})."
        )
    for note in notes:
        log.info(note)
    examples = Path(job.parsed.examples)
    checksums = {
        "source": corpus_checksum(job.parsed),
        "examples": files_sha256(examples, examples.glob("*.jsonl.gz")),
    }
    Features(
        job.folder,
        job.settings,
        vocabulary,
        list(splits),
        _origin_of_trees(job, splits),
        {name: value for name, value in checksums.items() if value},
        notes,
    ).save(splits, pretrained)


def _vector_source(job: FeaturesJob) -> Callable[[Collection[str]], Vectors] | None:
    if job.spacy_vectors:
        return partial(spacy_vectors, job.spacy_vectors, extra=job.extra_words)
    if job.vector_folder is None:
        return None
    found = matching_files(Path(job.vector_folder), job.vector_pattern)
    if len(found) != 1:
        raise TreewiseError(
            f"vectors are one file, and here are {len(found)}",
            "Name it in the source's paths.",
            file=job.vector_folder,
        )
    return partial(read_vectors, found[0], extra=job.extra_words)


def _origin_of_trees(job: FeaturesJob, splits: Mapping[str, list[Example]]) -> dict[str, str]:
    if job.settings.trees == "random":
        return {"dependencies": "random", "constituents": "random"}
    parser, texts = job.parsed.parser, [text for e in splits["train"] for text in e.texts]
    origins = {}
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


def states(job: StatesJob) -> None:
    stored = cached_states(job)
    content = {"texts": len(stored), "layers": stored.layers, "size": stored.size}
    write_json(Path(job.output), content, FORMAT_VERSION)


def cached_states(job: StatesJob) -> StoredStates:
    """The transformer's states, computed now if the cache lacks them or is damaged."""
    folder = Path(job.cache)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.exists():
            try:
                return StoredStates(folder)
            except TreewiseError as error:
                log.warning("%s: %s; making it again", error.file, error.cause)
        from treewise.features.transformer import Encoder
        from treewise.training.assembly import choose_device

        remove_abandoned(folder)
        inputs, _ = distinct_inputs(parsed_splits(job.parsed), job.units)
        log.info("encoding %d texts with %s", len(inputs), job.transformer)
        encoder = Encoder(
            job.transformer, job.revision, choose_device(job.device).type, job.bfloat16
        )
        write_states(folder, encoder.encode(inputs))
        return StoredStates(folder)

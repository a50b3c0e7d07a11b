"""The jobs that fetch, read and parse a corpus."""

import logging
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from treewise import parsing
from treewise.corpus.loading import load
from treewise.corpus.records import Example, Text
from treewise.corpus.sources import fetch
from treewise.corpus.splitting import cut_down
from treewise.corpus.storage import (
    read_examples,
    read_summary,
    read_texts,
    write_records,
    write_summary,
)
from treewise.errors import UnavailableError
from treewise.files import damaged, read_json, write_json
from treewise.pipeline.jobs import DownloadJob, Parsed, ParseJob, ParserJob, ReadJob
from treewise.pipeline.receipts import Receipt

FORMAT_VERSION = 1
_SECONDS_BETWEEN_REPORTS = 10
log = logging.getLogger(__name__)


def download(job: DownloadJob) -> None:
    output = Path(job.output)
    try:
        found = fetch(job.sources, output.with_suffix(""), [*map(Path, job.mirrors)], job.hosts)
    except UnavailableError as error:
        if job.required:
            raise
        log.warning("not run: %s", error)
        Receipt(cause=error.cause, remedy=error.remedy).save(output)
    else:
        Receipt(str(found.root), found.sha256).save(output)


def read(job: ReadJob) -> None:
    corpus = load(job.dataset, Path(job.root))
    counts = {}
    for name, examples in corpus.splits.items():
        kept = cut_down(examples, job.limit[name]) if name in job.limit else examples
        write_records(job.folder / f"{name}.jsonl.gz", kept)
        counts[name] = len(kept)
    for note in corpus.notes:
        log.info(note)
    log.info("read %s", ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    write_summary(job.folder, counts, corpus.notes, job.sha256)


def install_parser(job: ParserJob) -> None:
    parsing.install(job.parser, job.language)
    write_json(Path(job.output), job.parser.model_dump(), FORMAT_VERSION)


def parse(job: ParseJob) -> None:
    named = list(_distinct_texts(_stored_splits(job.examples)).items())[job.shard :: job.shards]
    parser = parsing.open_parser(job.parser, job.language)
    problems = []

    def parsed() -> Iterator[Text]:
        results = parser.parse((text for text, _ in named), job.one_sentence)
        reported = time.monotonic()
        for done, ((_, name), result) in enumerate(zip(named, results, strict=True), start=1):
            if result.problem:
                problems.append(f"{name}: {result.problem}")
                log.warning("the parser rejected %s; it is kept without a tree", problems[-1])
            if time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS or done == len(named):
                reported = time.monotonic()
                log.info("parsed %d of %d texts", done, len(named))
            yield result.text

    write_records(job.folder / "texts.jsonl.gz", parsed())
    write_json(Path(job.output), {"rejected": problems}, FORMAT_VERSION)


def corpus_checksum(parsed: Parsed) -> str:
    return str(read_summary(Path(parsed.examples))["sha256"])


def rejected_texts(parsed: Parsed) -> list[str]:
    shards = (read_json(Path(shard), FORMAT_VERSION) for shard in parsed.shards)
    return [problem for shard in shards for problem in shard["rejected"]]


def parsed_splits(parsed: Parsed) -> dict[str, list[Example]]:
    """The corpus, each text replaced by its parse."""
    splits = _stored_splits(parsed.examples)
    if not parsed.shards:
        return splits
    texts = list(_distinct_texts(splits))
    parses: dict[Text, Text] = {}
    for number, shard in enumerate(parsed.shards):
        path = Path(shard).with_name("texts.jsonl.gz")
        try:
            parses.update(zip(texts[number :: len(parsed.shards)], read_texts(path), strict=True))
        except ValueError:
            raise damaged(path) from None
    return {
        name: [replace(e, texts=tuple(parses[text] for text in e.texts)) for e in examples]
        for name, examples in splits.items()
    }


def _stored_splits(folder: str) -> dict[str, list[Example]]:
    names = read_summary(Path(folder))["splits"]
    return {name: list(read_examples(Path(folder, f"{name}.jsonl.gz"))) for name in names}


def _distinct_texts(splits: Mapping[str, list[Example]]) -> dict[Text, str]:
    """Each text once, with the first example that has it."""
    named: dict[Text, str] = {}
    for split, examples in splits.items():
        for example in examples:
            for text in example.texts:
                named.setdefault(text, f"{split} example {example.id}")
    return named

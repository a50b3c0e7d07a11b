"""The steps that bring in data and pretrained models."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from treewise import parsing
from treewise.common.errors import UnavailableError
from treewise.common.files import write_json, write_text
from treewise.common.pretrained import local_copy, transformer_sha256
from treewise.config.data import Hosts, Parser, Source
from treewise.corpus.sources import fetch, supplied_sha256
from treewise.pipeline.jobs import Job
from treewise.pipeline.receipts import Receipt

FORMAT_VERSION = 1
log = logging.getLogger(__name__)


def download(
    output: Path, sources: list[Source], mirrors: list[str], hosts: Hosts, required: bool
) -> None:
    with _noting_a_gap(output, required):
        found = fetch(sources, output.with_suffix(""), [*map(Path, mirrors)], hosts)
        Receipt(str(found.root), found.sha256).save(output)


def fetch_transformer(output: Path, model: str, revision: str, required: bool) -> None:
    from treewise.features.transformer import FrozenTransformer

    with _noting_a_gap(output, required):
        FrozenTransformer(model, revision)
        folder, first = local_copy(model, revision), output.with_suffix(".first")
        assert folder is not None
        sha256 = transformer_sha256(folder)
        if not first.exists():
            write_text(first, sha256)
        Receipt(folder.name, sha256, moved=first.read_text() != sha256).save(output)


def fetch_parser(output: Path, settings: Parser, language: str) -> None:
    parsing.install(settings, language)
    write_json(output, settings.model_dump(), FORMAT_VERSION)


def is_outdated(job: Job) -> bool:
    """What could not be had is tried again, and so is what has changed on this machine."""
    if not Path(job.output).exists() or not (receipt := Receipt.load(job.output)).sha256:
        return True
    # Files that are gone leave their receipt, so that pulled results stay usable.
    if "model" in job.params:
        folder = local_copy(job.params["model"], job.params["revision"])
        return folder is not None and folder.name != receipt.root
    source = job.params["sources"][0]
    return bool(source.folder) and supplied_sha256(source) not in (None, receipt.sha256)


@contextmanager
def _noting_a_gap(output: Path, required: bool) -> Iterator[None]:
    try:
        yield
    except UnavailableError as error:
        if required:
            raise
        log.warning("not run: %s", error)
        Receipt(cause=error.cause, remedy=error.remedy).save(output)

"""The step that brings in datasets, vectors, parsers and transformers.

It leaves a receipt, with the checksum of what it found or the reason why it found nothing.
"""

import logging
from abc import abstractmethod
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from treewise.common.errors import UnavailableError
from treewise.common.files import files_sha256, read_json, write_json
from treewise.common.pretrained import local_copy, transformer_sha256
from treewise.common.schema import Schema
from treewise.config.data import Hosts, Parser, Source
from treewise.corpus.sources import fetch, supplied_sha256
from treewise.steps.recipes import FORMAT_VERSION, digest

log = logging.getLogger(__name__)


class Request(Schema):
    """Something that runs need from outside."""

    @abstractmethod
    def fetch(self, target: Path, mirrors: list[str], hosts: Hosts) -> str:
        """Get it, into `target` unless it has a cache of its own, and return its checksum."""

    @abstractmethod
    def present(self) -> str | None:
        """The checksum of a copy that can change on this machine, if there is one."""

    def settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Files(Request):
    sources: list[Source]
    project: Path  # which a relative folder lies in

    def fetch(self, target: Path, mirrors: list[str], hosts: Hosts) -> str:
        return fetch(self._placed(), target, [*map(Path, mirrors)], hosts).sha256

    def present(self) -> str | None:
        return supplied_sha256(self._placed()[0]) if self.sources[0].folder else None

    def settings(self) -> dict[str, Any]:
        return {"sources": [source.model_dump(exclude={"obtain"}) for source in self.sources]}

    def folder(self, receipt: Path) -> Path:
        """A user's own files stay where they are."""
        return Path(self._placed()[0].folder or receipt.with_suffix(""))

    def _placed(self) -> list[Source]:
        def placed(folder: str | None) -> str | None:
            return folder and str(self.project / Path(folder).expanduser())

        return [one.model_copy(update={"folder": placed(one.folder)}) for one in self.sources]


class ParserModel(Request):
    """A parser's program and models. A spaCy pipeline's vectors come with it."""

    parser: Parser
    language: str

    def fetch(self, target: Path, mirrors: list[str], hosts: Hosts) -> str:
        from treewise.parsing import install

        install(self.parser, self.language)
        return self.present() or digest(self.settings())

    def present(self) -> str | None:
        folder = Path(self.parser.model)
        if not (self.parser.model and folder.is_dir()):
            return None
        return files_sha256(folder, filter(Path.is_file, folder.rglob("*")))


class TransformerModel(Request):
    name: str
    revision: str

    def fetch(self, target: Path, mirrors: list[str], hosts: Hosts) -> str:
        if not self.present():
            from treewise.features.transformer import FrozenTransformer

            FrozenTransformer(self.name, self.revision)
        return self.present() or ""

    def present(self) -> str | None:
        folder = local_copy(self.name, self.revision)
        if folder is None or not any(folder.glob("model*.safetensors")):
            return None
        return transformer_sha256(folder)


@dataclass(frozen=True)
class Receipt:
    request: dict[str, Any]
    sha256: str = ""  # empty if it could not be had
    cause: str = ""
    remedy: str = ""

    @classmethod
    def load(cls, path: Path) -> "Receipt":
        return cls(**read_json(path, FORMAT_VERSION))


def is_current(receipt: Path, request: Request) -> bool:
    """Files that are gone leave their receipt standing, so that pulled results stay usable."""
    if not receipt.exists():
        return False
    found = Receipt.load(receipt)
    is_same = bool(found.sha256) and found.request == request.settings()
    return is_same and request.present() in (None, found.sha256)


def download(
    receipt: Path, request: Request, mirrors: list[str], hosts: Hosts, skip_missing: bool
) -> None:
    if is_current(receipt, request):
        return
    try:
        found = Receipt(request.settings(), request.fetch(receipt.with_suffix(""), mirrors, hosts))
    except UnavailableError as error:
        if not skip_missing:
            raise
        log.warning("left out, as %s", error)
        found = Receipt(request.settings(), cause=error.cause, remedy=error.remedy)
    write_json(receipt, asdict(found), FORMAT_VERSION)

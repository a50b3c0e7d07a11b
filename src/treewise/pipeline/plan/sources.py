"""The first part of a plan: what has to be fetched, before anything else can be named."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from treewise.config.arms import Wanted, wanted_runs
from treewise.config.data import Dataset, Source, Vectors
from treewise.config.identity import identity
from treewise.config.params import Params
from treewise.pipeline.fetching import is_outdated
from treewise.pipeline.jobs import Job
from treewise.pipeline.receipts import Receipt

SCRATCH = ".treewise"  # working files, which can all be made again


class SourcePlan:
    def __init__(self, params: Params, results: str = "results", scratch: str = SCRATCH) -> None:
        self.params, self.results, self.scratch = params, results, scratch
        self.jobs: dict[str, Job] = {}  # by output
        self.wanted = wanted_runs(params)
        self.downloads = _distinct(job for one in self.wanted for job in self._downloads(one))
        self._receipt = cache(Receipt.load)

    def transformers(self) -> list[Job]:
        """Those from the hub that the datasets at hand need. Known once the downloads are done."""
        at_hand = (one for one in self.wanted if not self._lacking(self._downloads(one)))
        return _distinct(job for one in at_hand for job in self._from_hub(one))

    def fetch(self) -> None:
        """Both, in this process."""
        for job in filter(is_outdated, self.downloads):
            job.run()
        for job in filter(is_outdated, self.transformers()):
            job.run()

    def _add(self, job: Job) -> Job:
        return self.jobs.setdefault(job.output, job)

    def _path(self, stage: str, name: str, key: str) -> str:
        return f"{self.results}/data/{stage}/{re.sub(r'[^A-Za-z0-9._-]', '_', name)}-{key}"

    def _dataset(self, one: Wanted) -> Dataset:
        return self.params.datasets[one.dataset]

    def _vectors(self, one: Wanted) -> Vectors | None:
        return self.params.vectors.get(one.run.settings.get("vectors", ""))

    def _lacking(self, fetched: list[Job]) -> Receipt | None:
        receipts = (self._receipt(job.output) for job in fetched)
        return next((receipt for receipt in receipts if not receipt.sha256), None)

    def _downloads(self, one: Wanted) -> list[Job]:
        return [job for job in (self._corpus_files(one), self._vector_file(one)) if job]

    def _corpus_files(self, one: Wanted) -> Job | None:
        sources = self._dataset(one).source
        return self._download(sources) if sources else None

    def _vector_file(self, one: Wanted) -> Job | None:
        vectors = self._vectors(one)
        return self._download([vectors.source]) if vectors and vectors.source else None

    def _download(self, sources: list[Source]) -> Job:
        first, params = sources[0], self.params
        name = Path(first.repository or first.url or first.folder or "").name or "folder"
        key = identity("download", sources=[s.model_copy(update={"obtain": ""}) for s in sources])
        output = f"{self._path('sources', name, key)}.json"
        required = params.missing == "fail"
        given = {
            "sources": sources,
            "mirrors": params.mirrors,
            "hosts": params.hosts,
            "required": required,
        }
        return self._add(Job("fetching.download", f"download {name}", output, {}, given))

    def _from_hub(self, one: Wanted) -> list[Job]:
        name, revision = map(one.run.settings.get, ("transformer", "transformer_revision"))
        if name is None or Path(name).is_dir():
            return []
        key = identity("download", hub=[name, revision])
        output = f"{self._path('sources', Path(name).name, key)}.transformer.json"
        given = {"model": name, "revision": revision, "required": self.params.missing == "fail"}
        return [self._add(Job("fetching.fetch_transformer", f"fetch {name}", output, {}, given))]


def _distinct(jobs: Iterable[Job]) -> list[Job]:
    return list({job.output: job for job in jobs}.values())

"""Turns settings into jobs. Each artifact's path ends in its identity.

Identities follow from the content of the sources, so planning has two steps: `downloads` is
known at once, and `resolve` gives the rest once each download has left its receipt.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeVar

from treewise.config.data import Dataset, Source
from treewise.config.features import FeatureSettings
from treewise.config.identity import identity
from treewise.config.models import MODELS
from treewise.config.params import Params, Request, requests
from treewise.config.run import GIVEN, RunSettings
from treewise.config.selection import DEFAULT_VARIANT, Gap, SelectedDataset, SelectedRun, Selection
from treewise.config.tasks import TASKS
from treewise.files import files_sha256
from treewise.pipeline.jobs import (
    SCRATCH,
    AnalyseJob,
    DownloadJob,
    FeaturesJob,
    Job,
    Parsed,
    ParseJob,
    ParserJob,
    ReadJob,
    StatesJob,
    TrainJob,
)
from treewise.pipeline.receipts import Receipt

J = TypeVar("J", bound=Job)

# What a dataset's examples depend on, besides its files.
_READ_SETTINGS = {"task", "format", "splits", "options", "carve", "counts"}


@dataclass
class Plan:
    params: Params
    results: str = "results"
    scratch: str = SCRATCH
    jobs: dict[str, Job] = field(default_factory=dict)  # by output, each after its inputs

    def __post_init__(self) -> None:
        self._content = cache(_folder_content)
        self.requests = requests(self.params)
        needed = (job for request in self.requests for job in self._downloads_of(request))
        self.downloads = list({job.output: job for job in needed}.values())

    def resolve(self) -> Selection:
        """Plan every job of the datasets that could be had."""
        gaps: dict[str, Gap] = {}
        datasets: dict[str, SelectedDataset] = {}
        runs: list[SelectedRun] = []
        receipts = {job.output: Receipt.load(Path(job.output)) for job in self.downloads}
        for request in self.requests:
            name, run = request.dataset, request.run
            needed = (receipts[job.output] for job in self._downloads_of(request))
            if lacking := next((receipt for receipt in needed if not receipt.sha256), None):
                gaps.setdefault(name, Gap(dataset=name, cause=lacking.cause, remedy=lacking.remedy))
                continue
            read = self._read(request, receipts)
            selected = SelectedDataset(
                settings=read.dataset, examples=str(read.folder), limit=read.limit
            )
            datasets.setdefault(name, selected)
            train = self._train(request, read, receipts)
            runs.append(
                SelectedRun(
                    dataset=name,
                    model=run.model,
                    loss=run.loss,
                    variant=request.variant,
                    seed=run.seed,
                    delta=run.delta if run.loss == "sch" else None,
                    random_trees=run.settings.trees == "random",
                    averaging=request.averaging,
                    folder=str(train.folder),
                    analysis=self._analysis(request, train),
                )
            )
        return Selection(
            suite=self.params.suite, datasets=datasets, runs=runs, gaps=[*gaps.values()]
        )

    def parses_of_analyses(self) -> dict[str, str]:
        """The features that each analysis of arcs rests on. Call `resolve` first."""
        analyses = (job for job in self.jobs.values() if isinstance(job, AnalyseJob))
        return {
            str(job.folder): job.features
            for job in analyses
            if isinstance(train := self.jobs[job.inputs[0]], TrainJob)
            and train.run.task == "relation"
        }

    def _add(self, job: J) -> J:
        self.jobs.setdefault(job.output, job)
        return job

    def _of(self, request: Request) -> Dataset:
        return self.params.datasets[request.dataset]

    def _path(self, stage: str, name: str, key: str) -> str:
        return f"{self.results}/data/{stage}/{re.sub(r'[^A-Za-z0-9._-]', '_', name)}-{key}"

    def _downloads_of(self, request: Request) -> list[DownloadJob]:
        needed = (self._of(request).source, self._vector_sources(request.run.settings))
        return [self._download(sources) for sources in needed if sources]

    def _vector_sources(self, settings: RunSettings) -> list[Source]:
        source = self.params.vectors[settings.vectors].source if settings.vectors else None
        return [source] if source else []

    def _download(self, sources: list[Source]) -> DownloadJob:
        first = sources[0]
        name = Path(first.repository or first.url or first.folder or "").name or "folder"
        origins = [source.model_copy(update={"obtain": ""}) for source in sources]
        job = DownloadJob(
            label=f"download {name}",
            output=self._path("sources", name, identity("download", sources=origins)) + ".json",
            inputs=[],
            sources=sources,
            mirrors=self.params.mirrors,
            hosts=self.params.hosts,
            required=self.params.missing == "fail",
        )
        return self._add(job)

    def _read(self, request: Request, receipts: dict[str, Receipt]) -> ReadJob:
        dataset, limit = self._of(request), request.run.settings.limit
        inputs = [self._download(dataset.source).output] if dataset.source else []
        receipt = receipts[inputs[0]] if inputs else Receipt()
        settings = dataset.model_dump(include=_READ_SETTINGS, exclude_defaults=True)
        key = identity("read", settings=settings, files=receipt.sha256, limit=limit)
        job = ReadJob(
            label=f"read {request.dataset}",
            output=self._path("examples", request.dataset, key) + "/corpus.json",
            inputs=inputs,
            dataset=dataset,
            root=receipt.root,
            sha256=receipt.sha256,
            limit=limit,
        )
        return self._add(job)

    def _parse(self, request: Request, read: ReadJob) -> tuple[Parsed, str]:
        """The parsed corpus, and its identity."""
        dataset, name = self._of(request), request.run.settings.parser
        examples = str(read.folder)
        if name == GIVEN:
            return Parsed(examples=examples, parser=None, shards=[]), read.folder.name
        parser, language = self.params.parsers[name], dataset.language
        by_content = parser.model_copy(update={"model": self._content(parser.model)})
        parser_key = identity("parser", parser=by_content, language=language)
        installed = self._path("parsers", f"{parser.kind}-{language}", parser_key) + ".json"
        label = f"fetch {name}"
        self._add(
            ParserJob(label=label, output=installed, inputs=[], parser=parser, language=language)
        )
        key = identity(
            "parse",
            examples=read.folder.name,
            parser=parser_key,
            one_sentence=dataset.one_sentence,
            shards=dataset.shards,
        )
        folder = self._path("parsed", request.dataset, key)
        shards = [f"{folder}/{shard}/shard.json" for shard in range(dataset.shards)]
        for shard, output in enumerate(shards):
            job = ParseJob(
                label=f"parse {request.dataset} {shard + 1}/{dataset.shards}",
                output=output,
                inputs=[read.output, installed],
                examples=examples,
                parser=parser,
                language=language,
                one_sentence=dataset.one_sentence,
                shard=shard,
                shards=dataset.shards,
            )
            self._add(job)
        return Parsed(examples=examples, parser=parser, shards=shards), key

    def _features(
        self, request: Request, parsed: Parsed, parsed_key: str, receipts: dict[str, Receipt]
    ) -> FeaturesJob:
        settings = request.run.settings
        inputs = [f"{parsed.examples}/corpus.json", *parsed.shards]
        spacy = self.params.vectors[settings.vectors].spacy if settings.vectors else None
        folder, pattern, vectors_key = None, "*", spacy and self._content(spacy)
        if sources := self._vector_sources(settings):
            inputs.append(self._download(sources).output)
            folder, vectors_key = receipts[inputs[-1]].root, receipts[inputs[-1]].sha256
            pattern = next(iter(sources[0].paths), pattern)
        features = FeatureSettings.of(request.run)
        key = identity(
            "features",
            parsed=parsed_key,
            settings=features,
            vectors=vectors_key,
            extra_words=settings.extra_words,
        )
        job = FeaturesJob(
            label=f"features {request.dataset}",
            output=self._path("features", request.dataset, key) + "/features.json",
            inputs=inputs,
            parsed=parsed,
            settings=features,
            spacy_vectors=spacy,
            vector_folder=folder,
            vector_pattern=pattern,
            extra_words=settings.extra_words,
        )
        return self._add(job)

    def _states(self, request: Request, parsed: Parsed, parsed_key: str) -> StatesJob:
        settings = request.run.settings
        key = identity(
            "states",
            parsed=parsed_key,
            units=settings.units,
            transformer=self._content(settings.transformer),
            revision=settings.transformer_revision,
            **settings.model_dump(include={"bfloat16"}, exclude_defaults=True),
        )
        job = StatesJob(
            label=f"states {request.dataset}",
            output=self._path("states", request.dataset, key) + ".json",
            inputs=[f"{parsed.examples}/corpus.json", *parsed.shards],
            parsed=parsed,
            units=settings.units,
            transformer=settings.transformer,
            revision=settings.transformer_revision,
            bfloat16=settings.bfloat16,
            device=self.params.device,
            cache=f"{self.scratch}/states/{request.dataset}-{key}",
        )
        return self._add(job)

    def _train(self, request: Request, read: ReadJob, receipts: dict[str, Receipt]) -> TrainJob:
        run, dataset = request.run, self._of(request)
        parsed, parsed_key = self._parse(request, read)
        features = self._features(request, parsed, parsed_key, receipts)
        uses_states = run.settings.words == "transformer"
        states = self._states(request, parsed, parsed_key) if uses_states else None
        inputs = [features.output, *([states.output] if states else [])]
        # These are names; what they stand for is covered by the inputs.
        settings = run.settings.model_dump(
            exclude={"parser", "vectors", "transformer"}, exclude_defaults=True
        )
        key = identity(
            "train",
            inputs=[path.removeprefix(self.results) for path in inputs],
            run=[run.model, run.loss, run.seed, settings],
            metric=dataset.metric,
        )
        variant = "" if request.variant == DEFAULT_VARIANT else f" {request.variant}"
        name = f"{run.model}-{run.loss}-seed{run.seed}-{key}"
        job = TrainJob(
            label=f"{request.dataset} {run.name} seed {run.seed}{variant}",
            output=f"{self.results}/runs/{request.dataset}/{name}/finished",
            inputs=inputs,
            identity=key,
            dataset_name=request.dataset,
            dataset=dataset,
            variant=request.variant,
            run=run,
            parser=parsed.parser,
            features=str(features.folder),
            states=states,
            device=self.params.device,
            tracking_uri=self.params.tracking.uri,
        )
        return self._add(job)

    def _analysis(self, request: Request, train: TrainJob) -> str | None:
        """The SCH paper analyses DepGCN on relations; a control's margins need a yardstick."""
        run, structure = train.run, MODELS[train.run.model].structure
        wanted = run.task == "relation" and structure in ("dependencies", "induced")
        if train.dataset.synthetic and run.loss != "ce" and structure != "induced":
            wanted = not TASKS[run.task].labels_spans
        if not wanted or request.variant != DEFAULT_VARIANT:
            return None
        job = AnalyseJob(
            label=f"analyse {train.label}",
            output=f"{train.folder}/analysis-{identity('analyse')}/analysis.json",
            inputs=[train.output, *train.inputs],
            run=str(train.folder),
            features=train.features,
            states=train.states,
        )
        return str(self._add(job).folder)


def _folder_content(name: str) -> str:
    """A published model is known by its name, and one in a folder by its files."""
    folder = Path(name)
    if not name or not folder.is_dir():
        return name
    return files_sha256(folder, (path for path in folder.rglob("*") if path.is_file()))

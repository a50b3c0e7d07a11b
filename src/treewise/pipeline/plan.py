"""Names the artifacts that a suite needs, and the job that makes each.

    source -> examples -> parsed -> features (of one fold and size) -> run -> analysis

A path ends in the artifact's identity, which follows from the content of the sources. So
`downloads` is known at once, `transformers` once they are done, and `resolve` gives the rest.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from treewise.components.versions import Code
from treewise.config.arms import Wanted, wanted_runs
from treewise.config.data import Dataset, Source, Transformer
from treewise.config.features import FeatureSettings, Partition
from treewise.config.identity import FEATURES_CODE, format_code, identity
from treewise.config.params import Params
from treewise.config.run import GIVEN, PARSED, Run
from treewise.config.selection import (
    DEFAULT_VARIANT,
    LOCAL_CONTROL,
    Gap,
    SelectedDataset,
    SelectedRun,
    Selection,
)
from treewise.corpus.storage import is_of_release_1
from treewise.files import files_sha256
from treewise.pipeline.fetching import is_outdated
from treewise.pipeline.jobs import Files, Job, make
from treewise.pipeline.receipts import Receipt
from treewise.pretrained import transformer_sha256
from treewise.tasks import TASKS

SCRATCH = ".treewise"  # working files, which can all be made again
# What a dataset's examples depend on, besides its files.
_READ_SETTINGS = {"task", "format", "splits", "options", "carve", "counts"}
# These are names; what they stand for is covered by a run's inputs.
_NAMES = {"parser", "vectors", "transformer", "transformer_revision"}


class Plan:
    def __init__(self, params: Params, results: str = "results", scratch: str = SCRATCH) -> None:
        self.params, self.results, self.scratch = params, results, scratch
        self.jobs: dict[str, Job] = {}  # by output
        self.wanted = wanted_runs(params)
        self.downloads = _distinct(job for one in self.wanted for job in self._downloads(one))
        self._content, self._receipt = cache(_content), cache(Receipt.load)
        self._transformer_sha256 = cache(transformer_sha256)

    def transformers(self) -> list[Job]:
        """Those from the hub that the datasets at hand need."""
        at_hand = (one for one in self.wanted if not self._lacking(self._downloads(one)))
        return _distinct(job for one in at_hand for job in self._from_hub(one))

    def resolve(self) -> Selection:
        """Plan every job of the datasets that could be had."""
        gaps: dict[str, Gap] = {}
        datasets: dict[str, SelectedDataset] = {}
        runs = []
        for one in self.wanted:
            if lack := self._lacking(self._downloads(one)) or self._lacking(self._from_hub(one)):
                gap = Gap(dataset=one.dataset, cause=lack.cause, remedy=lack.remedy)
                gaps.setdefault(one.dataset, gap)
                continue
            examples = self._examples(one)
            experiment = self.params.suites[self.params.suite][one.dataset]
            train = self._train(one, examples)
            seen = SelectedDataset(
                name=one.dataset,
                settings=self._dataset(one),
                examples=examples.folder,
                limit=one.run.inputs.limit,
                folds=one.run.inputs.folds,
                treatment=experiment.treatment and experiment.treatment.removesuffix("+ce"),
                margin=experiment.margin,
            )
            key = one.dataset if datasets.get(one.dataset, seen) == seen else seen.long_name
            datasets[key] = seen
            is_treatment = (one.run.name, one.variant) == (seen.treatment, DEFAULT_VARIANT)
            runs.append(
                SelectedRun(
                    **one.run.model_dump(include={"model", "loss", "seed", "fold"}),
                    dataset=key,
                    variant=one.variant,
                    searched=one.searched,
                    averaging=one.averaging,
                    folder=train.folder,
                    analysis=self._analysis(one, train),
                    **self._of_treatment(one, examples, train) if is_treatment else {},
                )
            )
        suite = self.params.suite
        return Selection(suite=suite, datasets=datasets, runs=runs, gaps=[*gaps.values()])

    def fetch(self) -> None:
        """In this process, all that `resolve` needs."""
        for job in filter(is_outdated, self.downloads):
            job.run()
        for job in filter(is_outdated, self.transformers()):
            job.run()

    def carry_out(self, analyse: bool = False) -> Selection:
        """Without Snakemake, one job after another."""
        self.fetch()
        selection = self.resolve()
        for run in selection.runs:
            make(f"{run.folder}/finished", self.jobs)
            for output in run.analyses if analyse else ():
                make(output, self.jobs)
        return selection

    def parses_of_analyses(self, selection: Selection) -> dict[str, str]:
        """For each analysis of a relation run, the folder that has the parses of its examples."""
        return {
            run.analysis: self.jobs[self.jobs[f"{run.folder}/finished"].needs[0]].folder
            for run in selection.runs
            if run.analysis and selection.datasets[run.dataset].settings.task == "relation"
        }

    def _add(
        self, step: str, label: str, output: str, inputs: dict[str, Files], /, **params: Any
    ) -> Job:
        return self.jobs.setdefault(output, Job(step, label, output, inputs, params))

    def _path(self, stage: str, name: str, key: str) -> str:
        return f"{self.results}/data/{stage}/{re.sub(r'[^A-Za-z0-9._-]', '_', name)}-{key}"

    def _dataset(self, one: Wanted) -> Dataset:
        return self.params.datasets[one.dataset]

    def _lacking(self, fetched: list[Job]) -> Receipt | None:
        receipts = (self._receipt(job.output) for job in fetched)
        return next((receipt for receipt in receipts if not receipt.sha256), None)

    def _vector_sources(self, one: Wanted) -> list[Source]:
        vectors = self.params.vectors.get(one.run.settings.get("vectors", ""))
        return [vectors.source] if vectors and vectors.source else []

    def _downloads(self, one: Wanted) -> list[Job]:
        return [
            *map(
                self._download, filter(None, (self._dataset(one).source, self._vector_sources(one)))
            )
        ]

    def _download(self, sources: list[Source]) -> Job:
        first = sources[0]
        name = Path(first.repository or first.url or first.folder or "").name or "folder"
        key = identity("download", sources=[s.model_copy(update={"obtain": ""}) for s in sources])
        return self._add(
            *(
                "fetching.download",
                f"download {name}",
                f"{self._path('sources', name, key)}.json",
                {},
            ),
            sources=sources,
            mirrors=self.params.mirrors,
            hosts=self.params.hosts,
            required=self.params.missing == "fail",
        )

    def _from_hub(self, one: Wanted) -> list[Job]:
        name, revision = map(one.run.settings.get, ("transformer", "transformer_revision"))
        if name is None or Path(name).is_dir():
            return []
        path = self._path("sources", Path(name).name, identity("download", hub=[name, revision]))
        output, required = f"{path}.transformer.json", self.params.missing == "fail"
        step, label = "fetching.fetch_transformer", f"fetch {name}"
        return [
            self._add(step, label, output, {}, model=name, revision=revision, required=required)
        ]

    def _examples(self, one: Wanted) -> Job:
        dataset, limit = self._dataset(one), one.run.inputs.limit
        source = self._download(dataset.source).output if dataset.source else None
        if dataset.carving is None:
            stored = Path(self._path("examples", one.dataset, "[0-9a-f]" * 12))
            is_kept = any(map(is_of_release_1, stored.parent.glob(stored.name)))
            dataset = dataset.model_copy(update={"carving": "examples" if is_kept else "groups"})
        settings = dataset.model_dump(include=_READ_SETTINGS, exclude_defaults=True)
        if dataset.carves and dataset.carving == "groups":
            settings["carving"] = dataset.carving
        key = identity(
            "read",
            [format_code(dataset.format)],
            settings=settings,
            files=self._receipt(source).sha256 if source else "",
            limit=limit,
        )
        output = f"{self._path('examples', one.dataset, key)}/corpus.json"
        inputs: dict[str, Files] = {"source": source or []}
        return self._add(
            "reading.read", f"read {one.dataset}", output, inputs, dataset=dataset, limit=limit
        )

    def _parsed(self, one: Wanted, examples: Job) -> tuple[Job | None, list[str]]:
        """Its job, and its keys: the one it has now, then those that release 1 gave it here."""
        dataset, name = self._dataset(one), one.run.settings.get("parser", GIVEN)
        if name == GIVEN:
            return None, [Path(examples.folder).name]
        parser, language = self.params.parsers[name], dataset.language
        by_content = parser.model_copy(update={"model": self._content(parser.model)})
        parser_key = identity("parser", parser=by_content, language=language)
        output = f"{self._path('parsers', f'{parser.kind}-{language}', parser_key)}.json"
        self._add(
            "fetching.fetch_parser", f"fetch {name}", output, {}, settings=parser, language=language
        )

        how = {"parser": parser_key, "one_sentence": dataset.one_sentence}
        named = {**how, "examples": Path(examples.folder).name}
        key = identity("parse", (), **named)
        # Release 1 counted the shards in, so look for each number that this project has used.
        used = {
            len([*f.glob("*/")]) for f in Path(self.results, "data/parsed").glob(f"{one.dataset}-*")
        }
        former = {
            identity("parse", (), **named, shards=n): n for n in {dataset.shards, *used} - {0}
        }
        stored = (
            [f"{self._path('parsed', one.dataset, k)}/{i}/shard.json" for i in range(n)]
            for k, n in former.items()
        )
        earlier = next((files for files in stored if all(Path(f).exists() for f in files)), [])
        folder = self._path("parsed", one.dataset, key)
        cache = f"{self.scratch}/parses/{identity('parse', (), **how)}"
        params = {
            "settings": parser,
            "language": language,
            "one_sentence": dataset.one_sentence,
            "cache": cache,
        }
        shards = [
            self._add(
                "parsing.parse",
                f"parse {one.dataset} {shard}/{dataset.shards}",
                f"{self.scratch}/shards/{Path(folder).name}/{shard}-of-{dataset.shards}",
                {"examples": examples.output, "parser": output},
                **params,
                shard=(shard, dataset.shards),
            ).output
            for shard in range(1, dataset.shards + 1)
            if not earlier
        ]
        inputs: dict[str, Files] = {"examples": examples.output, "shards": shards}
        label, output = f"gather {one.dataset}", f"{folder}/parsed.json"
        job = self._add("parsing.gather_parses", label, output, inputs, **params, earlier=earlier)
        return job, [key, *former]

    def _transformer(self, one: Wanted) -> Transformer | None:
        settings = one.run.settings
        if FeatureSettings.of(one.run).reads != "transformer":
            return None
        receipts = [self._receipt(job.output) for job in self._from_hub(one)]
        name = settings["transformer"]
        sha256 = receipts[0].sha256 if receipts else self._transformer_sha256(Path(name))
        key = identity("states", transformer=sha256, bfloat16=settings["bfloat16"])
        return Transformer(
            name=name,
            revision=settings["transformer_revision"],
            sha256=sha256,
            bfloat16=settings["bfloat16"],
            cache=f"{self.scratch}/states/{key}",
        )

    def _states(self, one: Wanted, examples: Job, transformer: Transformer) -> Job:
        key = identity(
            "states", examples=Path(examples.folder).name, of=Path(transformer.cache).name
        )
        output, inputs = (
            f"{self._path('states', one.dataset, key)}.json",
            {"examples": examples.output},
        )
        label, device = f"states {one.dataset}", self.params.device
        return self._add(
            "featurizing.states", label, output, {**inputs}, transformer=transformer, device=device
        )

    def _features_path(self, one: Wanted, parsed_key: str, settings: FeatureSettings) -> str:
        vectors = self.params.vectors.get(one.run.settings.get("vectors", ""))
        files = [
            self._receipt(self._download([s]).output).sha256 for s in self._vector_sources(one)
        ]
        partition = Partition.of(one.run)
        trees = [Code.of(part) for part in one.run.components if part.kind == "tree source"]
        key = identity(
            "features",
            [FEATURES_CODE, *trees],
            parsed=parsed_key,
            settings=settings,
            vectors=files[0] if files else vectors and self._content(vectors.spacy or ""),
            extra_words=one.run.settings.get("extra_words", 0),
            **({} if partition == Partition() else {"partition": partition}),
        )
        return f"{self._path('features', one.dataset, key)}/features.json"

    def _run_folder(self, one: Wanted, inputs: list[str], settings: dict[str, Any]) -> str:
        run = one.run
        if "delta" in settings:  # as release 1 hashed it
            settings = settings | {"delta": [settings["delta"]]}
        key = identity(
            "train",
            map(Code.of, run.components),
            inputs=[path.removeprefix(self.results) for path in inputs],
            run=[run.model, run.loss, run.seed, settings],
            metric=self._dataset(one).metric,
        )
        return f"{self.results}/runs/{one.dataset}/{run.model}-{run.loss}-seed{run.seed}-{key}"

    def _former_folders(self, one: Wanted, parsed_keys: list[str]) -> list[str]:
        """Where release 1 put this run. It knew a transformer only by its name."""
        run, folders = one.run, []
        if not run.is_neural or any(self._receipt(job.output).moved for job in self._from_hub(one)):
            return []
        features = FeatureSettings.of(run).model_copy(update={"reads": "symbols"})
        settings = {
            k: v for k, v in run.changed().items() if k not in _NAMES - {"transformer_revision"}
        }
        for parsed in parsed_keys:
            inputs = [self._features_path(one, parsed, features)]
            if name := run.settings.get("transformer"):
                key = identity(
                    "states",
                    parsed=parsed,
                    units=run.inputs.units,
                    transformer=self._content(name),
                    revision=run.settings["transformer_revision"],
                    **run.training.model_dump(include={"bfloat16"}, exclude_defaults=True),
                )
                inputs.append(f"{self._path('states', one.dataset, key)}.json")
            folders.append(self._run_folder(one, inputs, settings))
        return folders

    def _features(self, one: Wanted, examples: Job) -> Job:
        run, settings = one.run, FeatureSettings.of(one.run)
        parsed, parsed_keys = self._parsed(one, examples)
        return self._add(
            "featurizing.features",
            f"features {one.dataset}",
            self._features_path(one, parsed_keys[0], settings),
            {
                "examples": examples.output,
                "parsed": parsed.output if parsed else [],
                "vector_file": next(
                    (self._download([s]).output for s in self._vector_sources(one)), []
                ),
            },
            partition=Partition.of(run),
            settings=settings,
            language=self._dataset(one).language,
            parser=parsed and parsed.params["settings"],
            vectors=self.params.vectors.get(run.settings.get("vectors", "")),
            extra_words=run.settings.get("extra_words", 0),
        )

    def _train(self, one: Wanted, examples: Job) -> Job:
        run, features, transformer = one.run, self._features(one, examples), self._transformer(one)
        states = [self._states(one, examples, transformer).output] if transformer else []
        changed = {key: value for key, value in run.changed().items() if key not in _NAMES}
        folder = self._run_folder(one, [features.output, *states], changed)
        places = [folder, *self._former_folders(one, self._parsed(one, examples)[1])]
        folder = next((place for place in places if self._is_known(place)), folder)
        fold = f" fold {run.fold}" if run.fold else ""
        variant = "" if one.variant == DEFAULT_VARIANT else f" {one.variant}"
        return self._add(
            "training.train",
            f"{one.dataset} {run.name} seed {run.seed}{fold}{variant}",
            f"{folder}/finished",
            {
                "features": features.output,
                "examples": examples.output,
                "states": states[0] if states else [],
            },
            wanted=one,
            dataset=self._dataset(one),
            parser=features.params["parser"],
            transformer=transformer,
            device=self.params.device,
            tracking_uri=self.params.tracking.uri,
        )

    def _is_known(self, run: str) -> bool:
        """Whether it was begun here, or is among the published runs."""
        published = Path(self.results, "reference", Path(run).relative_to(self.results))
        return Path(run).exists() or published.exists()

    def _of_treatment(self, one: Wanted, examples: Job, train: Job) -> dict[str, Any]:
        """What the page shows of it: its parses, and its decisions on the control's trees."""
        run = one.run
        control = Run.of(
            run.task, run.model, run.loss, run.seed, run.settings | {"trees": LOCAL_CONTROL}
        )
        features = self._features(
            replace(one, run=control.model_copy(update={"fold": run.fold})), examples
        )
        swapped = self._add(
            "swapping.swap_trees",
            f"swap {train.label}",
            f"{train.folder}/swapped-{Path(features.folder).name[-12:]}/swapped.json",
            {**train.inputs, "run": train.output, "features": features.output},
            transformer=train.params["transformer"],
        )
        return {"swapped": swapped.folder, "parses": self.jobs[train.needs[0]].folder}

    def _analysis(self, one: Wanted, train: Job) -> str | None:
        """The SCH paper analyses DepGCN on relations; synthetic margins need a yardstick."""
        run = one.run
        wanted = run.task == "relation" and run.kind.has_saliency
        if (
            self._dataset(one).synthetic
            and run.objective.trains_flat_view
            and run.kind.reads_trees()
        ):
            wanted = not TASKS[run.task].labels_spans
        if not wanted or one.variant != DEFAULT_VARIANT or run.fold or run.inputs.trees != PARSED:
            return None
        output = f"{train.folder}/analysis-{identity('analyse')}/analysis.json"
        inputs, transformer = {"run": train.output, **train.inputs}, train.params["transformer"]
        return self._add(
            "analysing.analyse", f"analyse {train.label}", output, inputs, transformer=transformer
        ).folder


def _distinct(jobs: Iterable[Job]) -> list[Job]:
    return list({job.output: job for job in jobs}.values())


def _content(name: str) -> str:
    """A published model is known by its name, and one in a folder by its files."""
    folder = Path(name)
    if not name or not folder.is_dir():
        return name
    return files_sha256(folder, (path for path in folder.rglob("*") if path.is_file()))

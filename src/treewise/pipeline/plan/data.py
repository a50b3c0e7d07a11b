"""The second part of a plan: the examples, parses, states and features that a run reads."""

from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from treewise.common.files import files_sha256
from treewise.common.pretrained import transformer_sha256
from treewise.components.versions import Code
from treewise.config.arms import Wanted
from treewise.config.data import Parser, Transformer
from treewise.config.features import FeatureSettings, Partition
from treewise.config.identity import FEATURES_CODE, format_code, identity
from treewise.config.run import GIVEN
from treewise.pipeline.jobs import Files, Job, output_of
from treewise.pipeline.plan.sources import SourcePlan

# What a dataset's examples depend on, besides its files.
_READ_SETTINGS = {"task", "format", "splits", "options", "carve", "counts", "split_ids"}


class DataPlan(SourcePlan):
    @cached_property
    def _checksum(self) -> Callable[..., str]:
        return cache(lambda of, name: of(Path(name)))

    def _content(self, name: str) -> str:
        """A published pipeline is known by its name, and one in a folder by its files."""
        return self._checksum(_folder_sha256, name) if name and Path(name).is_dir() else name

    def _examples(self, one: Wanted) -> Job:
        dataset, limit, source = self._dataset(one), one.run.inputs.limit, self._corpus_files(one)
        settings = dataset.model_dump(include=_READ_SETTINGS, exclude_defaults=True)
        if folds := one.run.inputs.folds:
            settings["folds"] = folds
        files, code = (
            self._receipt(source.output).sha256 if source else "",
            [format_code(dataset.format)],
        )
        key = identity("read", code, settings=settings, files=files, limit=limit)
        output = f"{self._path('examples', one.dataset, key)}/corpus.json"
        inputs = {"source": output_of(source)}
        given = {"dataset": dataset, "limit": limit, "folds": folds}
        return self._add(Job("reading.read", f"read {one.dataset}", output, inputs, given))

    def _parser(self, one: Wanted) -> Parser | None:
        name = one.run.settings.get("parser", GIVEN)
        return None if name == GIVEN else self.params.parsers[name]

    def _parsing(self, one: Wanted, parser: Parser) -> dict[str, Any]:
        """All that decides a text's parse."""
        dataset = self._dataset(one)
        by_content = parser.model_copy(update={"model": self._content(parser.model)})
        key = identity("parser", parser=by_content, language=dataset.language)
        return {"parser": key, "one_sentence": dataset.one_sentence}

    def _parsed_key(self, one: Wanted, examples: Job, **more: Any) -> str:
        if (parser := self._parser(one)) is None:
            return examples.name
        return identity("parse", examples=examples.name, **self._parsing(one, parser), **more)

    def _former_parses(self, one: Wanted, examples: Job) -> dict[str, int]:
        """Release 1 hashed the number of shards too: its key for each that was used here."""
        stored = Path(self.results, "data/parsed").glob(f"{one.dataset}-*")
        counts = {self._dataset(one).shards, *(len([*f.glob("*/")]) for f in stored)} - {0}
        return {self._parsed_key(one, examples, shards=count): count for count in sorted(counts)}

    def _parsed(self, one: Wanted, examples: Job) -> Job | None:
        if (parser := self._parser(one)) is None:
            return None
        name, dataset, how = one.dataset, self._dataset(one), self._parsing(one, parser)
        given: dict[str, Any] = {"settings": parser, "language": dataset.language}
        fetched = (
            f"{self._path('parsers', f'{parser.kind}-{dataset.language}', how['parser'])}.json"
        )
        self._add(Job("fetching.fetch_parser", f"fetch {parser.kind}", fetched, {}, given))

        folder = self._path("parsed", name, self._parsed_key(one, examples))
        stored = (
            [f"{self._path('parsed', name, key)}/{shard}/shard.json" for shard in range(count)]
            for key, count in self._former_parses(one, examples).items()
        )
        earlier = next((files for files in stored if all(Path(f).exists() for f in files)), [])
        cache = f"{self.scratch}/parses/{identity('parse', **how)}"
        given = given | {"one_sentence": dataset.one_sentence, "cache": cache}
        shards, count = [], 0 if earlier else dataset.shards
        inputs: dict[str, Files] = {"examples": examples.output, "parser": fetched}
        for shard in range(1, count + 1):
            shards.append(f"{self.scratch}/shards/{Path(folder).name}/{shard}-of-{count}")
            label, own = f"parse {name} {shard}/{count}", given | {"shard": (shard, count)}
            self._add(Job("parsing.parse", label, shards[-1], inputs, own))
        inputs, own = {"examples": examples.output, "shards": shards}, given | {"earlier": earlier}
        output = f"{folder}/parsed.json"
        return self._add(Job("parsing.gather_parses", f"gather {name}", output, inputs, own))

    def _transformer(self, one: Wanted) -> Transformer | None:
        if FeatureSettings.of(one.run).reads not in ("transformer", "pieces"):
            return None
        name, revision, half = (
            one.run.settings[key] for key in ("transformer", "transformer_revision", "bfloat16")
        )
        receipts = [self._receipt(job.output) for job in self._from_hub(one)]
        sha256 = receipts[0].sha256 if receipts else self._checksum(transformer_sha256, name)
        cache = f"{self.scratch}/states/{identity('states', transformer=sha256, bfloat16=half)}"
        return Transformer(name=name, revision=revision, sha256=sha256, bfloat16=half, cache=cache)

    def _states(self, one: Wanted, examples: Job) -> Job | None:
        if (transformer := self._transformer(one)) is None or one.run.training.finetune:
            return None
        key = identity("states", examples=examples.name, of=Path(transformer.cache).name)
        output, label = f"{self._path('states', one.dataset, key)}.json", f"states {one.dataset}"
        given = {"transformer": transformer, "device": self.params.device}
        inputs: dict[str, Files] = {"examples": examples.output}
        return self._add(Job("featurizing.states", label, output, inputs, given))

    def _features_path(self, one: Wanted, parsed_key: str, settings: FeatureSettings) -> str:
        vectors, file, partition = self._vectors(one), self._vector_file(one), Partition.of(one.run)
        pipeline = vectors and self._content(vectors.spacy or "")
        trees = [Code.of(part) for part in one.run.components if part.kind == "tree source"]
        key = identity(
            "features",
            [FEATURES_CODE, *trees],
            parsed=parsed_key,
            settings=settings,
            vectors=self._receipt(file.output).sha256 if file else pipeline,
            extra_words=one.run.settings.get("extra_words", 0),
            **{} if partition == Partition() else {"partition": partition},
        )
        return f"{self._path('features', one.dataset, key)}/features.json"

    def _features(self, one: Wanted, examples: Job) -> Job:
        settings = FeatureSettings.of(one.run)
        output = self._features_path(one, self._parsed_key(one, examples), settings)
        inputs = {
            "examples": output_of(examples),
            "parsed": output_of(self._parsed(one, examples)),
            "vector_file": output_of(self._vector_file(one)),
        }
        given = {
            "partition": Partition.of(one.run),
            "settings": settings,
            "format": self._dataset(one).format,
            "language": self._dataset(one).language,
            "parser": self._parser(one),
            "vectors": self._vectors(one),
            "extra_words": one.run.settings.get("extra_words", 0),
        }
        label = f"features {one.dataset}"
        return self._add(Job("featurizing.features", label, output, inputs, given))


def _folder_sha256(folder: Path) -> str:
    return files_sha256(folder, (path for path in folder.rglob("*") if path.is_file()))

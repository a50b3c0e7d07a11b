"""The selected suite, as the settings of each step, by the names that appear in its paths.

Nothing here imports a numerical library or writes a file.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.config.arms import Wanted, as_file_name, wanted_runs
from treewise.config.data import Parser
from treewise.config.features import FeatureSettings
from treewise.config.params import Params
from treewise.config.run import GIVEN
from treewise.config.selection import (
    DEFAULT_VARIANT,
    MADE_UP_TREES,
    Gap,
    SelectedDataset,
    SelectedRun,
    Selection,
)
from treewise.parsing.spacy_models import default_pipeline
from treewise.steps.download import Files, ParserModel, Receipt, Request, TransformerModel
from treewise.steps.encode import Encoding
from treewise.steps.evaluate import ANALYSIS, SWAPPED, evaluation_settings
from treewise.steps.layout import Layout
from treewise.steps.parse import Parsing
from treewise.steps.read import Corpus
from treewise.steps.recipes import Recipe
from treewise.steps.states import Transformer
from treewise.steps.train import Training
from treewise.steps.versions import STEPS, component_versions, step_version


class Suite:
    def __init__(self, params: Params, project: Path = Path()) -> None:
        self.params, self.layout = params, Layout(project)
        self.sources: dict[str, Request] = {}
        self.corpora: dict[str, Corpus] = {}
        self.parsings: dict[tuple[str, str], Parsing] = {}  # by corpus and parser
        self.encodings: dict[tuple[str, str], Encoding] = {}  # by corpus and features
        self.trainings = {
            (one.experiment, one.system, one.seed): Training(one, self._encoding(one), one.run)
            for one in wanted_runs(params)
        }

    def sources_of(self, training: Training) -> list[str]:
        """Its dataset comes first: without that, the others need not be fetched."""
        corpus = training.encoding.corpus
        own = [f"datasets/{corpus.dataset}"] if corpus.files else []
        return [*own, *training.encoding.receipts.values()]

    def sources_to_fetch(self) -> Iterator[str]:
        """Each source once. Fetch it before asking for the next: a failure rules others out."""
        tried = set()
        for training in self.trainings.values():
            for source in self.sources_of(training):
                if source not in tried:
                    tried.add(source)
                    yield source
                if self.lack_of(source):
                    break

    def evaluations_of(self, training: Training) -> dict[str, Encoding]:
        """The run's evaluations by name, each with the features that it reads."""
        wanted, found = training.wanted, {}
        if _is_analysed(wanted):
            found[ANALYSIS] = training.encoding
        if wanted.part == "treatment" and wanted.run.is_neural:
            control = replace(wanted, given=wanted.given | {"trees": MADE_UP_TREES})
            found[SWAPPED] = self._encoding(control)
        return found

    def gaps(self) -> dict[str, Gap]:
        """The datasets for which something could not be had. Known once the downloads are done."""
        lacks = {source: self.lack_of(source) for source in self.sources}
        found: dict[str, Gap] = {}
        for training in self.trainings.values():
            dataset = training.wanted.dataset
            for source in self.sources_of(training):
                if dataset not in found and (lack := lacks[source]):
                    found[dataset] = Gap(dataset=dataset, cause=lack.cause, remedy=lack.remedy)
        return found

    def lack_of(self, source: str) -> Receipt | None:
        path = self.layout.receipt(source)
        return receipt if path.exists() and not (receipt := Receipt.load(path)).sha256 else None

    def at_hand(self) -> list[Training]:
        gaps = self.gaps()
        return [one for one in self.trainings.values() if one.wanted.dataset not in gaps]

    def is_trained(self, training: Training) -> bool:
        sized = training.sized(self.layout.examples(training.encoding.corpus))
        return Recipe(self.layout.run(training.wanted), sized.settings()).is_current

    def finished(self) -> list[Training]:
        """The runs that are trained and evaluated, on data that is current."""

        def is_finished(training: Training) -> bool:
            corpus, run = training.encoding.corpus, self.layout.run(training.wanted)
            recipes = [Recipe(self.layout.examples(corpus), corpus.settings())]
            recipes += [
                Recipe(run / name, evaluation_settings()) for name in self.evaluations_of(training)
            ]
            return self.is_trained(training) and all(recipe.is_current for recipe in recipes)

        return list(filter(is_finished, self.trainings.values()))

    def code_versions(self) -> str:
        components = {part for one in self.trainings.values() for part in one.run.components}
        versions = {step: step_version(step) for step in STEPS} | component_versions(components)
        return json.dumps(versions, sort_keys=True)

    def selection(self, trainings: list[Training]) -> Selection:
        """What the report shows. A dataset's first corpus goes by the dataset's own name."""
        keys: dict[str, str] = {}
        datasets: dict[str, SelectedDataset] = {}
        for corpus in (training.encoding.corpus for training in trainings):
            if corpus.name not in keys:
                data = self._selected_dataset(corpus)
                keys[corpus.name] = data.long_name if corpus.dataset in datasets else corpus.dataset
                datasets[keys[corpus.name]] = data
        runs = [self._selected_run(one, keys[one.encoding.corpus.name]) for one in trainings]
        gaps = list(self.gaps().values())
        return Selection(suite=self.params.suite, datasets=datasets, runs=runs, gaps=gaps)

    def _selected_dataset(self, corpus: Corpus) -> SelectedDataset:
        experiments = self.params.suites[self.params.suite]
        own = [
            one.wanted for one in self.trainings.values() if one.wanted.dataset == corpus.dataset
        ]
        treatment = next((one for one in own if one.part == "treatment"), None)
        claimed = (one.base_variant for one in own if experiments[one.experiment].claims)
        return SelectedDataset(
            name=corpus.dataset,
            settings=corpus.definition,
            examples=str(self.layout.examples(corpus)),
            limit=corpus.limit,
            folds=corpus.folds,
            treatment=treatment.run.name if treatment else None,
            treatment_variant=treatment.base_variant if treatment else DEFAULT_VARIANT,
            margin=experiments[(treatment or own[0]).experiment].margin,
            claimed_variants=list(dict.fromkeys(claimed)),
        )

    def _selected_run(self, training: Training, dataset: str) -> SelectedRun:
        wanted, evaluations = training.wanted, self.evaluations_of(training)
        folder, is_treatment = self.layout.run(wanted), wanted.part == "treatment"
        return SelectedRun(
            dataset=dataset,
            model=wanted.model,
            loss=wanted.loss,
            variant=wanted.variant,
            seed=wanted.seed,
            fold=wanted.fold,
            part=wanted.part,
            control_of=wanted.control_of,
            searched=wanted.searched,
            averaging=wanted.averaging,
            folder=str(folder),
            analysis=str(folder / ANALYSIS) if ANALYSIS in evaluations else None,
            swapped=str(folder / SWAPPED) if SWAPPED in evaluations else None,
            parses=str(self.layout.features(training.encoding)) if is_treatment else None,
        )

    def _encoding(self, wanted: Wanted) -> Encoding:
        run, corpus, language = wanted.run, self._corpus(wanted), wanted.definition.language
        receipts: dict[str, str] = {}
        parsing = vectors = transformer = None
        if (name := run.settings.get("parser", GIVEN)) != GIVEN:
            parsing = self._parsing(corpus, name)
            model = ParserModel(parser=parsing.parser, language=language)
            receipts["parser"] = self._source(f"parsers/{language}/{name}", model)
        if name := run.settings.get("vectors"):
            vectors = self._vectors(name, language)
            place = f"{language}/{name}" if isinstance(vectors, ParserModel) else name
            receipts["vectors"] = self._source(f"vectors/{place}", vectors)
        if name := run.settings.get("transformer"):
            hub = TransformerModel(name=name, revision=run.settings["transformer_revision"])
            transformer = Transformer(hub, run.training.bfloat16, not run.training.finetune)
            short = as_file_name("-".join([*Path(name).parts[-2:], hub.revision]))
            receipts["transformer"] = self._source(f"transformers/{short}", hub)
        encoding = Encoding(
            corpus=corpus,
            parsing=parsing,
            features=FeatureSettings.of(run),
            fold=wanted.fold,
            train_size=run.inputs.train_size,
            vectors=vectors,
            extra_words=run.settings.get("extra_words", 0),
            transformer=transformer,
            receipts=receipts,
        )
        return self.encodings.setdefault((corpus.name, encoding.name), encoding)

    def _corpus(self, wanted: Wanted) -> Corpus:
        dataset, inputs, files = wanted.definition, wanted.run.inputs, None
        if dataset.source:
            files = Files(sources=dataset.source, project=self.layout.project)
            self._source(f"datasets/{wanted.dataset}", files)
        corpus = Corpus(wanted.dataset, dataset, files, inputs.limit, inputs.folds)
        return self.corpora.setdefault(corpus.name, corpus)

    def _parsing(self, corpus: Corpus, name: str) -> Parsing:
        dataset, parser = corpus.definition, self.params.parsers[name]
        if parser.kind == "spacy" and not parser.model:
            parser = parser.model_copy(update={"model": default_pipeline(dataset.language)})
        checks_language = "language" not in dataset.model_fields_set
        parsing = Parsing(
            name, parser, dataset.language, dataset.one_sentence, dataset.shards, checks_language
        )
        return self.parsings.setdefault((corpus.name, name), parsing)

    def _vectors(self, name: str, language: str) -> Files | ParserModel | TransformerModel:
        vectors = self.params.vectors[name]
        if vectors.source:
            return Files(sources=[vectors.source], project=self.layout.project)
        if vectors.transformer:
            return TransformerModel(name=vectors.transformer, revision="main")
        pipeline = Parser(kind="spacy", model=vectors.spacy or default_pipeline(language))
        return ParserModel(parser=pipeline, language=language)

    def _source(self, name: str, request: Request) -> str:
        if self.sources.setdefault(name, request) != request:
            raise TreewiseError(f"two different sources are both called {name}", "Rename one.")
        return name


def _is_analysed(wanted: Wanted) -> bool:
    """The SCH paper analyses DepGCN on relations, and synthetic margins need a yardstick."""
    run = wanted.run
    if wanted.variant != DEFAULT_VARIANT or run.fold:
        return False
    if wanted.definition.synthetic and run.objective.trains_flat_view and run.kind.reads_trees():
        return not TASKS[run.task].labels_spans
    return run.task == "relation" and run.kind.has_saliency

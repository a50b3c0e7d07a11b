"""Turns a user's data and options into the description of a study that `params.yaml` would hold."""

import inspect
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from treewise.api import defaults
from treewise.api.options import NONE, Data, Named, Options
from treewise.api.projects import folder_version
from treewise.common.errors import TreewiseError, UnavailableError
from treewise.common.schema import check_known
from treewise.common.tasks import TASKS
from treewise.components.kinds import Model
from treewise.components.registry import every, find, include
from treewise.config.arms import wanted_runs
from treewise.config.data import Dataset, Parser, Source, Vectors
from treewise.config.layers import Axes, checked, known_settings
from treewise.config.params import Params
from treewise.config.run import GIVEN, is_fine_tuned
from treewise.corpus import metrics
from treewise.corpus.checks import label_counts, overlap_warnings, warnings
from treewise.corpus.groups import can_carve_documents, with_documents
from treewise.corpus.language import identify
from treewise.corpus.records import Example
from treewise.corpus.storage import write_records
from treewise.corpus.userfiles import opened, title_of
from treewise.parsing import spacy_pipeline_folder
from treewise.serving.parser_names import name_of_parser, parser_named

T = TypeVar("T")
SUITE = "own-data"
log = logging.getLogger(__name__)


@dataclass
class OwnData:
    """A user's examples and options, on their way to becoming a project."""

    options: Options
    title: str
    splits: dict[str, list[Example]]
    folder_version: int
    format: str  # of the training file
    components: list[str] = field(default_factory=list)  # as `params.yaml` names them

    @classmethod
    def read(cls, data: Data, options: Options, command: str) -> "OwnData":
        splits, version, by_document = {}, folder_version(options, command), False
        formats = {}
        for name, given in {"train": data, "dev": options.dev, "test": options.test}.items():
            if given is not None:
                with opened(given, options.reading) as source:
                    if version < 3 or options.metric == "positive-f1":
                        source = source.with_class_numbers()
                    splits[name], formats[name] = source.labelled(options.task), source.format
                    if name == "train" and version >= 2:
                        by_document = can_carve_documents(splits[name], source.format, log.warning)
                    if by_document:
                        splits |= with_documents({name: splits[name]}, source.format)
        _check(splits, options.task, title_of(data))
        own = cls(options, title_of(data), splits, version, formats["train"])
        for component in options.components:
            own.name_of(component)
        return own

    def name_of(self, component: Named) -> str:
        if isinstance(component, str) and ":" not in component:
            return component
        name = include(component)
        for found in every():  # the project runs elsewhere, so it must be told the file
            if found.name == name and not found.__module__.startswith(("treewise.", "__main__")):
                self.components.append(_place(found))
        return name

    def describe(self, experiment: dict[str, Any], folder: str, test_share: float = 0) -> Params:
        """`experiment` says what to train. The splits are to be stored in `folder`."""
        options, dataset = self.options, self._dataset(folder, test_share)
        chosen = _checked(options.chosen)
        examples = [example for split in self.splits.values() for example in split]
        models = [find(Model, run.partition("+")[0]) for run in experiment["runs"]]
        parser = _parser(
            chosen.get("parser") or defaults.parser(dataset.language, examples, models)
        )
        if dataset.metric == "tacred" and (doubt := metrics.null_warning(label_counts(examples))):
            log.warning(doubt)
        vectors = _vectors(chosen.get("vectors", defaults.vectors(dataset.language)))
        train, epochs = self.splits["train"], chosen.get("epochs")
        settings = {
            **defaults.sizes(options.task, pretrained=vectors is not None),
            **(
                defaults.fine_tuning(len(train), epochs, dataset.language)
                if is_fine_tuned(chosen)
                else defaults.schedule(len(train), epochs, as_release_1=self.folder_version == 1)
            ),
            **(defaults.skew(dataset.metric, train) if self.folder_version >= 3 else {}),
            "vector_scale": defaults.vector_scale(vectors),
            **experiment["settings"],
            **chosen,
            "parser": parser.kind if parser else GIVEN,
            "vectors": vectors and "pretrained",
        }
        if "transformer" in settings:
            settings["transformer"] = _absolute(settings["transformer"])
        name = re.sub(r"[^A-Za-z0-9]+", "-", Path(self.title).stem).strip("-")[:40] or SUITE
        params = _valid(
            Params,
            suite=SUITE,
            missing="fail",
            device=options.device,
            tracking={"uri": None if options.tracking_uri == NONE else options.tracking_uri},
            **{"components": [*dict.fromkeys(self.components)]} if self.components else {},
            suites={SUITE: {name: experiment | {"settings": settings}}},
            parsers={parser.kind: parser} if parser else {},
            vectors={"pretrained": vectors} if vectors else {},
            datasets={name: dataset},
        )
        try:
            runs = [one.run for one in wanted_runs(params)]
        except TreewiseError as error:  # its place is in a params.yaml that the user never wrote
            raise TreewiseError(error.cause, error.remedy) from None
        if idle := chosen.keys() - Axes.model_fields.keys() - {k for r in runs for k in r.settings}:
            log.warning("These settings change nothing here: %s.", ", ".join(sorted(idle)))
        return params

    def count_words(self) -> int:
        """Roughly, as they are not parsed yet."""
        texts = (text.raw for split in self.splits.values() for e in split for text in e.texts)
        return sum(len(raw.encode(errors="replace")) for raw in texts) // 5

    def store(self, folder: Path) -> None:
        """The jobs read them from there, so they need not stay in memory."""
        for name in [*self.splits]:
            write_records(folder / f"{name}.jsonl.gz", self.splits.pop(name))

    def _dataset(self, folder: str, test_share: float) -> Dataset:
        options, train = self.options, self.splits["train"]
        files = {name: [f"{name}.jsonl.gz"] for name in self.splits}
        return _valid(
            Dataset,
            title=self.title,
            task=options.task,
            language=options.lang.lower() if options.lang else identify(train),
            metric=options.metric or defaults.metric(options.task, train, self.format),
            format="examples",
            source=[Source(folder=folder, paths=[file for [file] in files.values()])],
            splits=files,
            carve={"test": test_share} if test_share and "test" not in files else {},
            one_sentence=options.task == "relation",  # so that a path joins the two entities
            shards=1,
        )


def _check(splits: Mapping[str, Sequence[Example]], task: str, title: str) -> None:
    labels = label_counts(splits["train"])
    if len(labels) < 2 and not TASKS[task].labels_spans:
        remedy = "Give at least two classes, or check --label-column."
        raise TreewiseError(f"every example has the label {min(labels)!r}", remedy, file=title)
    for warning in warnings(splits["train"], task):
        log.warning("train: %s", warning)
    for name in sorted(splits.keys() - {"train"}):
        if unseen := label_counts(splits[name]).keys() - labels.keys():
            count, first = len(unseen), min(unseen)
            log.warning("%s: Labels that train lacks: %d, such as %r.", name, count, first)
    for warning in overlap_warnings(splits):
        log.warning(warning)


def _place(component: type) -> str:
    """`folder/module.py:Class`, where the folder is the one that the module is imported from."""
    file, module = Path(inspect.getfile(component)).resolve(), component.__module__
    folder = file.parents[module.count(".") + (file.name == "__init__.py")]
    return f"{folder / module}.py:{component.__name__}"


def _checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    for key in settings.keys() - known_settings(installed=False).keys():
        check_known(key, known_settings(), "setting")
    return _valid(lambda **values: checked(values), **settings)


def _valid(build: Callable[..., T], /, **values: Any) -> T:
    try:
        return build(**values)
    except ValidationError as invalid:
        problem = invalid.errors()[0]
        key = [step for step in problem["loc"] if isinstance(step, str)][-1]
        cause = f"the setting {key} cannot be {problem['input']!r}"
        raise TreewiseError(cause, f"{problem['msg']}.") from None


def _absolute(name: str) -> str:
    """A model's folder must be found from wherever the model is used. A name stays a name."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if name and folder.is_dir() else name


def _parser(spec: str) -> Parser | None:
    if spec == GIVEN:
        return None
    parser = parser_named(spec)
    return parser.model_copy(update={"model": _absolute(parser.model)})


def _vectors(spec: str | None) -> Vectors | None:
    if spec is None or spec == NONE:
        return None
    path = Path(spec).expanduser().absolute()
    if path.is_file():
        return Vectors(source=Source(folder=str(path.parent), paths=[path.name]))
    return Vectors(spacy=_absolute(spec))


def announce(params: Params) -> None:
    """Say what was chosen, and fetch the vectors while a failure can still name the flag."""
    [dataset], facts = params.datasets.values(), {}
    used = {key: value for one in wanted_runs(params) for key, value in one.run.settings.items()}
    parser, vectors = (
        params.parsers.get(used.get("parser", "")),
        params.vectors.get(used.get("vectors", "")),
    )
    facts["Language"] = dataset.language
    if "parser" in used:
        facts["Parser"] = name_of_parser(parser) if parser else "none, as the file has trees"
    if vectors:
        facts["Word vectors"] = vectors.source.paths[0] if vectors.source else str(vectors.spacy)
    elif "words" in used:
        facts["Word vectors"] = (
            used.get("transformer", "learned") + ", fine-tuned" * used["finetune"]
        )
    facts["Metric"] = metrics.TITLES[dataset.metric]
    log.info(" ".join(f"{name}: {fact}." for name, fact in facts.items()))
    if vectors and vectors.spacy:
        try:
            spacy_pipeline_folder(vectors.spacy)
        except UnavailableError as error:
            remedy = f"{error.remedy} To train without pretrained vectors, pass --vectors none."
            raise UnavailableError(error.cause, remedy) from None

"""Turns a user's files and flags into the settings that the workflow would be given."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from treewise import metrics
from treewise.cli import defaults
from treewise.cli.checking import label_counts, question, warnings
from treewise.cli.inputs import opened
from treewise.cli.options import Reading, Training, assignments
from treewise.config.data import Dataset, Parser, Source, Vectors
from treewise.config.params import Experiment, Params, Tracking, Variant, requests
from treewise.config.run import GIVEN, RunSettings
from treewise.config.schema import check_known
from treewise.config.tasks import TASKS
from treewise.corpus.records import Example
from treewise.corpus.storage import write_records
from treewise.errors import TreewiseError, UnavailableError
from treewise.parsing import spacy_pipeline_folder
from treewise.serving.parser_names import name_of_parser, parser_named

SUITE = "own-data"
log = logging.getLogger(__name__)

Splits = dict[str, list[Example]]


@dataclass(frozen=True)
class Design:
    """What a command trains. Runs are `MODEL+LOSS`."""

    runs: Sequence[str]
    settings: Mapping[str, Any]  # its own defaults
    on_random_trees: Sequence[str] = ()
    test_share: float | None = None  # carved from the training file if there is no test file


def read_splits(flags: Training, reading: Reading) -> Splits:
    splits = {}
    for name, path in {"train": flags.train, "dev": flags.dev, "test": flags.test}.items():
        if path is not None:
            with opened(path, reading) as source:
                splits[name] = source.labelled(flags.task)
    labels = label_counts(splits["train"])
    if len(labels) < 2 and not TASKS[flags.task].labels_spans:
        raise TreewiseError(
            f"every example has the label {min(labels)!r}",
            "Give at least two classes, or check --label-column.",
            file=flags.train,
        )
    for warning in warnings(splits["train"], flags.task):
        log.warning("train: %s", warning)
    trained = {question(example, flags.task) for example in splits["train"]}
    for name in sorted(splits.keys() - {"train"}):
        if unseen := label_counts(splits[name]).keys() - labels.keys():
            count, first = len(unseen), min(unseen)
            log.warning("%s: Labels that train lacks: %d, such as %r.", name, count, first)
        if shared := sum(question(example, flags.task) in trained for example in splits[name]):
            log.warning("%s: Examples that are also in train: %d.", name, shared)
    return splits


def store_splits(splits: Splits, folder: Path) -> None:
    for name, examples in splits.items():
        write_records(folder / _file(name), examples)


def _file(split: str) -> str:
    return f"{split}.jsonl.gz"


def build_params(flags: Training, splits: Splits, design: Design, data_folder: str) -> Params:
    """Validated settings for the splits, which `store_splits` will put in `data_folder`."""
    dataset = _dataset(flags, splits, design, data_folder)
    named = {key: getattr(flags, key) for key in ("epochs", "parser", "vectors")}
    chosen = assignments(flags.settings or [], "--set")
    chosen |= {key: value for key, value in named.items() if value is not None}
    epochs = _settings(chosen).epochs if "epochs" in chosen else None
    examples = [example for split in splits.values() for example in split]
    models = {run.partition("+")[0] for run in design.runs}
    parser = _parser(chosen.get("parser") or defaults.parser(dataset.language, examples, models))
    vectors = _vectors(chosen.get("vectors", defaults.vectors(dataset.language)))
    values = {
        **defaults.sizes(flags.task, pretrained=vectors is not None),
        **defaults.schedule(len(splits["train"]), epochs),
        "vector_scale": defaults.vector_scale(vectors),
        **design.settings,
        **chosen,
        "parser": parser.kind if parser else GIVEN,
        "vectors": vectors and "pretrained",
    }
    if "transformer" in values:
        values["transformer"] = _absolute(values["transformer"])
    random = Variant(runs=[*design.on_random_trees], settings=RunSettings(trees="random"))
    experiment = Experiment(
        runs=[*design.runs],
        settings=_settings(values),
        variants={"random-trees": random} if random.runs else {},
    )
    name = re.sub(r"[^A-Za-z0-9]+", "-", flags.train.resolve().stem).strip("-")[:40] or SUITE
    params = Params(
        suite=SUITE,
        missing="fail",
        device=flags.device,
        tracking=Tracking(uri=None if flags.tracking_uri == defaults.NONE else flags.tracking_uri),
        suites={SUITE: {name: experiment}},
        parsers={parser.kind: parser} if parser else {},
        vectors={"pretrained": vectors} if vectors else {},
        datasets={name: dataset},
    )
    _check_runs(params, chosen)
    return params


def _dataset(flags: Training, splits: Splits, design: Design, folder: str) -> Dataset:
    metric = flags.metric or defaults.metric(flags.task, splits["train"])
    if (metric == "span-f1") != TASKS[flags.task].labels_spans:
        raise TreewiseError(
            f"the metric {metric} does not suit the task {flags.task}",
            "Use span-f1 for entity, role, coref and srl, and another for the rest.",
        )
    return Dataset(
        title="standard input" if flags.train == Path("-") else flags.train.resolve().name,
        task=flags.task,
        language=flags.lang.lower() if flags.lang else defaults.language(splits["train"]),
        metric=metric,
        format="examples",
        source=[Source(folder=folder, paths=[*map(_file, splits)])],
        splits={name: [_file(name)] for name in splits},
        carve={"test": design.test_share} if design.test_share and not flags.test else {},
        one_sentence=flags.task == "relation",  # so that a path joins the two entities
        shards=1,
    )


def _settings(values: Mapping[str, Any]) -> RunSettings:
    for key in values:
        check_known(key, RunSettings.model_fields, "setting")
    try:
        return RunSettings(**values)
    except ValidationError as invalid:
        problem = invalid.errors()[0]
        cause = f"the setting {problem['loc'][0]} cannot be {problem['input']!r}"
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
    if spec is None or spec == defaults.NONE:
        return None
    path = Path(spec).expanduser().absolute()
    if path.is_file():
        return Vectors(source=Source(folder=str(path.parent), paths=[path.name]))
    return Vectors(spacy=_absolute(spec))


def _check_runs(params: Params, chosen: Mapping[str, Any]) -> None:
    try:
        runs = [request.run for request in requests(params)]
    except TreewiseError as error:  # its place is in a params.yaml that the user never wrote
        raise TreewiseError(error.cause, error.remedy) from None
    used = {"seeds", "averaging"}.union(*(run.described() for run in runs))
    if idle := sorted(chosen.keys() - used):
        log.warning("These settings change nothing here: %s.", ", ".join(idle))


def announce(params: Params) -> None:
    """Say what was chosen, and fetch the vectors while a failure can still name the flag."""
    [dataset], run = params.datasets.values(), requests(params)[0].run
    parser = params.parsers.get(run.settings.parser)
    vectors = params.vectors.get(run.settings.vectors or "")
    if vectors is None:
        words = run.settings.transformer if run.settings.words == "transformer" else "learned"
    else:
        words = vectors.source.paths[0] if vectors.source else str(vectors.spacy)
    log.info(
        "Language: %s. Parser: %s. Word vectors: %s. Metric: %s.",
        *(dataset.language, name_of_parser(parser) if parser else "none, as the file has trees"),
        *(words, metrics.TITLES[dataset.metric]),
    )
    if vectors and vectors.spacy:
        try:
            spacy_pipeline_folder(vectors.spacy)
        except UnavailableError as error:
            remedy = f"{error.remedy} To train without pretrained vectors, pass --vectors none."
            raise UnavailableError(error.cause, remedy) from None

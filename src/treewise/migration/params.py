"""An earlier release's `params.yaml` in today's form, with the same settings for every run."""

import io
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML

from treewise.common.errors import TreewiseError
from treewise.common.schema import check_known
from treewise.config.arms import Wanted, wanted_runs
from treewise.config.data import Dataset
from treewise.config.loading import FORMER_KEYS, read_yaml
from treewise.config.params import DEFAULT_SUITE, Params
from treewise.migration.experiments import FORMER_DEFAULTS, Settings, converted_suite
from treewise.parsing.spacy_models import former_pipeline, has_pipeline
from treewise.steps.project_files import project_files

_SECTIONS = ("parsers", "vectors", "datasets", "suites")
_HEADING = "# Converted by `treewise upgrade`. Defaults that have changed are written out.\n"
# What an earlier release let a dataset say, besides `carving`.
_DATASET_KEYS = {"task", "format", "language", "metric", "source", "splits", "options", "carve"}
_DATASET_KEYS |= {"counts", "one_sentence", "shards", "title", "paper", "credit", "terms"}


def has_former_keys(path: Path) -> bool:
    content = read_yaml(path)
    experiments = [one for suite in _entries(content.get("suites")) for one in _entries(suite)]
    entries = [content, *experiments, *_entries(content.get("datasets"))]
    return any(key in entry for entry in entries for key in FORMER_KEYS)


def _entries(section: Any) -> list[Settings]:
    values = section.values() if isinstance(section, dict) else []
    return [entry for entry in values if isinstance(entry, dict)]


def converted_params(path: Path, release: int, is_study: bool) -> str:
    """A project keeps only the selected suite and what differs from the shipped entries."""
    old, shipped = read_yaml(path), _shipped(is_study)
    new = {key: value for key, value in old.items() if key not in ("presets", *_SECTIONS)}
    selected = old.get("suite", DEFAULT_SUITE)
    try:
        # An earlier release's file held all that it named, and each experiment was a dataset.
        for dataset in old["suites"][selected]:
            check_known(dataset, old["datasets"], "dataset")
        new |= _sections(old, release, is_study)
        whole = new | {section: shipped[section] | new[section] for section in _SECTIONS}
        for name, suite in list(new["suites"].items()):
            runs = _runs(whole, name, suite)
            _drop_unused_defaults(suite, runs)
            if name in shipped["suites"] and name != selected:
                as_shipped = _runs(whole, name, shipped["suites"][name])
                if runs and _rows(runs) == _rows(as_shipped):
                    del new["suites"][name]
        for section in ("parsers", "vectors", "datasets"):
            new[section] = _differing(new[section], shipped[section], section)
    except (TreewiseError, ValidationError, LookupError, TypeError, AttributeError) as error:
        problem = f"{error} is not defined" if isinstance(error, KeyError) else error
        cause = f"these are not an earlier release's settings: {problem}"
        remedy = "Correct them, or convert them by hand as CHANGELOG.md says. Nothing was changed."
        raise TreewiseError(cause, remedy, file=path) from None
    return _HEADING + _as_yaml(new)


def _shipped(is_study: bool) -> dict[str, Settings]:
    found: dict[str, Settings] = {section: {} for section in _SECTIONS}
    if not is_study:
        for text in project_files(["workflow/datasets.yaml", "workflow/suites"]).values():
            for section, entries in YAML(typ="safe").load(text).items():
                found[section] |= entries
    return found


def _sections(old: Settings, release: int, is_study: bool) -> dict[str, Settings]:
    datasets = {
        name: {key: value for key, value in dataset.items() if key != "carving"}
        for name, dataset in old["datasets"].items()
    }
    parsers, suites = dict(old.get("parsers", {"spacy": {"kind": "spacy"}})), {}
    for name, suite in old["suites"].items():
        for experiment in suite.values():
            # `compare` now has these runs as controls, and so in the experiment's own folder.
            if is_study and experiment.get("variants", {}).pop("random-trees", None):
                experiment["settings"]["controls"] = ["random"]
        suites[name] = converted_suite(suite, old, release)
        for key, experiment in suites[name].items():
            language = datasets.get(experiment.get("dataset", key), {}).get("language", "en")
            _name_former_pipeline(experiment["settings"], language, parsers)
    vectors = old.get("vectors", {})
    return {"suites": suites, "parsers": parsers, "vectors": vectors, "datasets": datasets}


def _name_former_pipeline(settings: Settings, language: str, parsers: Settings) -> None:
    """A spaCy parser without a model now stands for a larger pipeline than it did."""
    parser = parsers.get(settings.get("parser", ""), {})
    if parser.get("kind") == "spacy" and not parser.get("model") and has_pipeline(language):
        settings["parser"] = pipeline = former_pipeline(language)
        parsers[pipeline] = parser | {"model": pipeline}


def _runs(whole: Settings, name: str, suite: Settings) -> list[Wanted]:
    """There are none if the suite has a mistake, which is told when it is selected."""
    params = Params.model_validate(whole | {"suite": name, "only": [], "suites": {name: suite}})
    try:
        return wanted_runs(params)
    except TreewiseError:
        return []


def _rows(runs: list[Wanted]) -> set[str]:
    return {repr((one.dataset, one.variant, one.part, one.averaging, one.run)) for one in runs}


def _drop_unused_defaults(suite: Settings, runs: list[Wanted]) -> None:
    for key, experiment in suite.items():
        if used := {name for one in runs if one.experiment == key for name in one.run.settings}:
            for name in FORMER_DEFAULTS.keys() - used:
                experiment["settings"].pop(name, None)


def _differing(own: Settings, shipped: Settings, section: str) -> Settings:
    def meaning(entry: Any) -> Any:
        return (
            Dataset(**entry).model_dump(include=_DATASET_KEYS) if section == "datasets" else entry
        )

    return {
        name: entry
        for name, entry in own.items()
        if name not in shipped or meaning(entry) != meaning(shipped[name])
    }


def _as_yaml(content: Settings) -> str:
    writer, text = YAML(), io.StringIO()
    writer.version = (1, 1)  # as Snakemake reads it, so that a label such as `no` is quoted
    writer.default_flow_style, writer.width = None, 1000
    writer.representer.ignore_aliases = lambda _: True
    writer.dump(content, text)
    return text.getvalue()

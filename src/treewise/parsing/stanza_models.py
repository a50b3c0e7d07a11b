"""Finding and fetching Stanza's models. Stanza is imported only to fetch them."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.common.files import cache_folder, damaged
from treewise.config import data
from treewise.corpus.download import download
from treewise.parsing.installing import install_once

_BY_HAND = "fill a folder with stanza.download(LANGUAGE, FOLDER) and give it as the parser's model"


def install(settings: data.Parser, language: str) -> Path:
    if settings.model:
        processors(Path(settings.model), settings, language)
        return Path(settings.model)
    choice = [settings.constituents, *map(settings.options.get, ("package", "processors"))]
    name = f"{language}-{hashlib.sha256(json.dumps(choice).encode()).hexdigest()[:8]}"
    folder = cache_folder() / "stanza" / version("stanza") / name
    return install_once(folder, lambda partial: _fetch(partial, settings, language))


def processors(folder: Path, settings: data.Parser, language: str) -> list[str]:
    """Those in the options, or else the ones we read among those that the language has."""
    resources, language = _resources(folder, language)
    package = settings.options.get("package", "default")
    offered = resources[language].get("packages", {}).get(package) or {
        processor for processor, models in resources[language].items() if package in models
    }
    if chosen := settings.options.get("processors"):
        offered = names = chosen.replace(",", " ").split()
    else:
        names = [name for name in ("mwt", "lemma", "ner") if name in offered]
    needed = ["tokenize", "pos", "depparse", *(["constituency"] if settings.constituents else [])]
    if lacking := [name for name in needed if name not in offered]:
        raise UnavailableError(
            f"Stanza's package {package!r} for {language} lacks {', '.join(lacking)}",
            "Choose another package or other processors in the options, or another parser.",
        )
    return sorted({*names, *needed})


def _resources(folder: Path, language: str) -> tuple[dict[str, Any], str]:
    """Stanza's index of models, and the name that the language has in it."""
    path = folder / "resources.json"
    try:
        resources = json.loads(path.read_text(encoding="utf-8"))
    except FileNotFoundError:
        remedy = f"Check the path, or {_BY_HAND}."
        raise UnavailableError("Stanza's index of models is missing", remedy, file=path) from None
    except ValueError:
        raise damaged(path) from None
    if not isinstance(resources.get(language), dict):
        raise TreewiseError(f"Stanza has no models for {language!r}", "Check the language code.")
    return resources, resources[language].get("alias", language)


def _fetch(folder: Path, settings: data.Parser, language: str) -> None:
    """Stanza says which files it needs. We fetch them, since its downloads have no time-out."""
    from stanza.resources import common

    release = common.DEFAULT_RESOURCES_VERSION
    _download(f"{common.DEFAULT_RESOURCES_URL}/resources_{release}.json", folder / "resources.json")
    package = settings.options.get("package", "default")
    wanted = dict.fromkeys(processors(folder, settings, language), package)
    resources, language = _resources(folder, language)
    models = common.maintain_processor_list(resources, language, None, wanted)
    models = common.add_dependencies(resources, language, models)
    address = common.expand_model_url(resources, common.DEFAULT_MODEL_URL)
    for processor, name in common.flatten_processor_list(models):
        listed = resources[language].get(processor, {}).get(name)
        if listed is None:
            continue  # needs no file, like the identity lemmatizer
        file = f"{processor}/{name}.pt"
        url = address.format(resources_version=release, lang=language, filename=file)
        _download(url, folder / language / file)
        checksums = listed["md5"], listed.get("alternate_md5")
        if common.get_md5(folder / language / file) not in checksums:
            raise TreewiseError(f"the download of {url} is damaged", "Run the command again.")


def _download(url: str, target: Path) -> None:
    try:
        download(url, target)
    except UnavailableError as error:
        raise UnavailableError(error.cause, f"Check the network, or {_BY_HAND}.") from None

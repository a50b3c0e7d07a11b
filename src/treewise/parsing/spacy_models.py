"""Finding and fetching spaCy's pipelines, without importing spaCy or changing the environment."""

import os
import re
import shutil
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.common.files import cache_folder, files_sha256
from treewise.corpus.archives import extract_tar
from treewise.parsing.installing import install_once, run_installer

VERSION = "3.8.0"
_RELEASES = "https://github.com/explosion/spacy-models/releases/download"
_NEWS_LANGUAGES = "ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk"
_DEFAULTS = {
    "en": "en_core_web_lg",  # `md` has one vector for "increase" and "decrease"
    "zh": "zh_core_web_md",
    **{language: f"{language}_core_news_md" for language in _NEWS_LANGUAGES.split()},
}
# Taken from conda-forge's packages. Those are built from the release archives that we download,
# with only meta.json changed, so the weights are the same by either route.
_WEIGHTS_SHA256 = {
    "en_core_web_sm": "61bd846f1a4f44a3023ab7ca040711cd8345e5ebb79cc23d603370726382d93b",
    "en_core_web_md": "8e0463b17f9cc4c1c7e82c03c541863d17eb67e216a8e86bc5de821125371b25",
    "en_core_web_lg": "f041360f7ccaadfa427ad5ec749873734da8acc9d1f382c002282147f45f170d",
    "zh_core_web_md": "5d7abf88c3ea8f1ee2143fe304d66fade2b021221e4e03b540644edbfeb7a8ba",
}
_WEIGHT_FILES = ("*/model", "vocab/vectors", "vocab/key2row", "tokenizer/pkuseg_model/*")


def has_pipeline(language: str) -> bool:
    return language in _DEFAULTS


def default_pipeline(language: str) -> str:
    """The one pipeline that gives a language both its trees and its vectors."""
    if not has_pipeline(language):
        raise TreewiseError(
            f"spaCy has no parser for the language {language!r}",
            f"Use one of {', '.join(sorted(_DEFAULTS))}, name a folder as the parser's model, "
            "or use Stanza.",
        )
    return _DEFAULTS[language]


def former_pipeline(language: str) -> str:
    """What a parser without a model meant in the models and runs that release 0.1 stored."""
    return "zh_core_web_md" if language == "zh" else f"{default_pipeline(language)[:-2]}sm"


def spacy_pipeline_folder(name: str) -> Path:
    """The folder of a pipeline, given by name or as a folder. It is fetched if need be."""
    if (Path(name) / "config.cfg").is_file():
        return Path(name)
    if installed := _installed(name):
        return installed
    if not re.fullmatch(r"[a-z]{2,3}(_[a-z]+){3}", name):
        raise TreewiseError(
            f"{name!r} is neither a spaCy pipeline's name nor a folder with its config.cfg",
            "Give a name such as en_core_web_sm, install the pipeline, or correct the path.",
        )
    return install_once(cache_folder() / "spacy" / f"{name}-{VERSION}", partial(_fetch, name))


def _installed(name: str) -> Path | None:
    """spaCy's own pipelines are pinned, since we can fetch them. Others may have any version."""
    package = find_spec(name) if name.isidentifier() else None
    if package is None or package.origin is None:
        return None
    is_pinned = re.fullmatch(rf"({'|'.join(_DEFAULTS)})_core_(web|news)_(sm|md|lg|trf)", name)
    configs = Path(package.origin).parent.glob(f"{name}-{VERSION if is_pinned else '*'}/config.cfg")
    return next((config.parent for config in configs), None)


def _fetch(name: str, folder: Path) -> None:
    routes = {"release": _from_release, "conda": _from_conda}
    if chosen := os.environ.get("TREEWISE_SPACY_INSTALLER"):
        if chosen not in routes:
            raise TreewiseError(
                f"TREEWISE_SPACY_INSTALLER is {chosen!r}",
                "Set it to release or conda, or unset it.",
            )
        routes = {chosen: routes[chosen]}
    failures = []
    for route, fetch in routes.items():
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
            try:
                fetch(name, Path(scratch))
            except UnavailableError as error:
                failures.append(f"{route}: {error.cause}")
                continue
            for entry in _verified_pipeline(name, Path(scratch)).iterdir():
                entry.rename(folder / entry.name)
            return
    raise UnavailableError(
        f"the spaCy pipeline {name} {VERSION} could not be fetched ({'; '.join(failures)})",
        f"Check the name and the network. Or run `python -m spacy download {name}`, "
        "or give the folder of a copy instead of the name.",
    )


def _from_release(name: str, scratch: Path) -> None:
    from treewise.corpus.download import download

    archive = scratch / f"{name}-{VERSION}.tar.gz"
    download(f"{_RELEASES}/{name}-{VERSION}/{archive.name}", archive)
    try:
        extract_tar(archive, scratch)
    except TreewiseError:
        raise _damaged(name) from None


def _from_conda(name: str, scratch: Path) -> None:
    program = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if program is None:
        raise UnavailableError("none of micromamba, mamba and conda is installed")
    # Downloading unpacks the package, and unlike installing it registers no environment.
    command = [program, "create", "--yes", "--quiet", "--download-only", "--no-deps"]
    command += ["--prefix", str(scratch.absolute() / "unused")]
    command += ["--override-channels", "--channel", "conda-forge", f"spacy-model-{name}={VERSION}"]
    run_installer(command, {**os.environ, "CONDA_PKGS_DIRS": str(scratch.absolute() / "packages")})


def _verified_pipeline(name: str, scratch: Path) -> Path:
    config = next(scratch.glob(f"**/{name}/{name}-{VERSION}/config.cfg"), None)
    if config is None:
        raise _damaged(name)
    if name in _WEIGHTS_SHA256 and _weights_sha256(config.parent) != _WEIGHTS_SHA256[name]:
        raise _damaged(name)
    return config.parent


def _weights_sha256(folder: Path) -> str:
    return files_sha256(folder, (path for files in _WEIGHT_FILES for path in folder.glob(files)))


def _damaged(name: str) -> TreewiseError:
    return TreewiseError(
        f"the download of the spaCy pipeline {name} is damaged or is not release {VERSION}",
        "Run the command again, or give the folder of a good copy instead of the name.",
    )

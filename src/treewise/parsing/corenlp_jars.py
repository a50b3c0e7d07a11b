"""Finding and fetching CoreNLP and its models."""

import os
import shutil
import zipfile
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.common.files import cache_folder
from treewise.parsing.installing import install_once, run_installer

VERSION = "4.5.10"
_GROUP, _ARTIFACT = "edu.stanford.nlp", "stanford-corenlp"
_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>treewise</groupId><artifactId>corenlp</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>{_GROUP}</groupId><artifactId>{_ARTIFACT}</artifactId><version>{VERSION}</version>
  </dependency></dependencies>
</project>
"""
_BY_HAND = f"set CORENLP_HOME to a folder with CoreNLP {VERSION} and its model jars"


def find_java() -> str:
    home = os.environ.get("JAVA_HOME")
    java = (home and shutil.which("java", path=Path(home, "bin"))) or shutil.which("java")
    if not java:
        raise UnavailableError(
            "CoreNLP needs Java, and there is none on PATH or in JAVA_HOME",
            "Install a Java runtime, or set the parser's kind to spacy or stanza.",
        )
    return java


def class_path(model_folder: str, classifiers: Sequence[str]) -> list[Path]:
    """The program, and the models: those in `model_folder`, else the jars with the classifiers."""
    entries: list[Path] = []
    if model_folder:
        if not Path(model_folder).is_dir():
            raise TreewiseError("the folder of models is missing", "Check it.", file=model_folder)
        entries += Path(model_folder), *sorted(Path(model_folder).glob("*.jar"))
    if home := os.environ.get("CORENLP_HOME"):
        if not any(Path(home).glob(f"{_ARTIFACT}*.jar")):
            raise UnavailableError(
                f"CORENLP_HOME, {home}, holds no CoreNLP", f"Unset it, or {_BY_HAND}."
            )
        folders = [Path(home)]
    else:
        cache = cache_folder() / "corenlp" / VERSION
        parts = ["program", *([] if model_folder else classifiers)]
        folders = [install_once(cache / part, partial(_fetch, part)) for part in parts]
    return entries + [jar for folder in folders for jar in sorted(folder.glob("*.jar"))]


def check_models(models: Iterable[str], entries: Sequence[Path]) -> None:
    """Refuse a model that is neither a file nor on the class path, before Java is started."""
    missing = {model for model in models if not Path(model).is_file()}
    for entry in entries:
        if entry.is_dir():
            missing = {model for model in missing if not (entry / model).is_file()}
            continue
        try:
            with zipfile.ZipFile(entry) as jar:
                missing.difference_update(jar.namelist())
        except zipfile.BadZipFile:
            remedy = "Replace it. If it is in the cache, delete its folder."
            raise TreewiseError("the jar is truncated or damaged", remedy, file=entry) from None
    if missing:
        raise UnavailableError(
            f"CoreNLP's model {min(missing)} is missing",
            "Check the parser's options, or add the jar that holds it to CORENLP_HOME or to the "
            "folder of models.",
        )


def _fetch(part: str, folder: Path) -> None:
    """Maven finds the jars through the user's own mirrors and proxies, and checks their sums."""
    maven = shutil.which("mvn")
    if maven is None:
        raise UnavailableError("fetching CoreNLP needs Maven", f"Install it, or {_BY_HAND}.")
    (folder / "pom.xml").write_text(_POM, encoding="utf-8")
    command = [maven, "--batch-mode", "--strict-checksums", "--file", str(folder / "pom.xml")]
    command.append(f"-DoutputDirectory={folder.absolute()}")
    if part == "program":
        command.append(f"{_PLUGIN}:copy-dependencies")
    else:
        command += f"{_PLUGIN}:copy", f"-Dartifact={_GROUP}:{_ARTIFACT}:{VERSION}:jar:{part}"
    try:
        run_installer(command)
    except UnavailableError as error:
        raise UnavailableError(
            f"CoreNLP's {part} could not be fetched ({error.cause})",
            f"Check the network and Maven's settings, or {_BY_HAND}.",
        ) from None

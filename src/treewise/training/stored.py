"""A stored model: `model.json` and `weights.safetensors`, with all that predicting needs.

A fine-tuned transformer is part of the weights, and its `tokenizer.json` lies beside them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from treewise.common.errors import TreewiseError
from treewise.common.files import damaged, file_sha256, read_json, write_json, write_text
from treewise.components.kinds import InputSizes, Learner
from treewise.components.lessons import Fitted
from treewise.components.registry import every, is_built_in
from treewise.config.data import Parser
from treewise.config.run import Run
from treewise.corpus.records import Text
from treewise.features.encoded import read_arrays, write_arrays
from treewise.features.pieces import Cutter
from treewise.features.vocabulary import Vocabulary
from treewise.nn.model import SpanModel
from treewise.parsing.spacy_models import default_pipeline, former_pipeline
from treewise.training.assembly import build_model
from treewise.training.checkpoints import read_tensors, write_tensors
from treewise.training.decisions import Split
from treewise.training.inference import Posteriors, Threshold, infer

FORMAT_VERSION = 5
MODEL_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
_TOKENIZER_FILE = "tokenizer.json"
_MLMODEL = "flavors:\n  python_function:\n    loader_module: treewise.serving.pyfunc\n"


@dataclass(frozen=True)
class Preparation:
    """How a model's texts were made ready, as new ones must be."""

    language: str
    parser: Parser | None  # None if it was trained on the corpus's own annotation, or needs none
    one_sentence: bool
    trees: dict[str, str]  # as in `Features`
    transformer_sha256: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # options such as `text_column`
    verbatim: bool = False  # as in `parsing.Backend`
    only_words: bool = False  # it reads nothing of a parser's, nor of a corpus's annotation
    vectors: str = ""  # a spaCy pipeline whose table has the vectors of words that it never saw

    def without_a_parser(self) -> "Preparation":
        return replace(self, parser=None, only_words=True)


@dataclass(frozen=True)
class StoredModel(ABC):
    run: Run
    preparation: Preparation
    vocabulary: Vocabulary
    threshold: Threshold | None = field(default=None, kw_only=True)
    cutter: Cutter | None = field(default=None, kw_only=True)  # of a fine-tuned transformer

    def infer(self, split: Split) -> Posteriors:
        return replace(self._posteriors(split), threshold=self.threshold)

    @abstractmethod
    def _posteriors(self, split: Split) -> Posteriors:
        """Under each view that it has."""

    @abstractmethod
    def _save_weights(self, path: Path) -> dict[str, Any]:
        """Returns what goes with them into `model.json`."""

    def save(self, folder: Path) -> None:
        parser, components = self.preparation.parser, self.run.components
        if parser and parser.kind == "spacy" and not parser.model:  # defaults change
            parser = Parser(kind="spacy", model=default_pipeline(self.preparation.language))
        content = {
            "run": self.run.model_dump(),
            "plugins": [
                [part.kind, part.name, f"{part.__module__}:{part.__qualname__}"]
                for part in components
                if not is_built_in(part)
            ],
            **vars(self.preparation) | {"parser": parser and parser.model_dump()},
            "vocabulary": asdict(self.vocabulary),
            "threshold": self.threshold and asdict(self.threshold),
            "layout": self.cutter and asdict(self.cutter.layout),
            **self._save_weights(folder / WEIGHTS_FILE),
            "weights_sha256": file_sha256(folder / WEIGHTS_FILE),
        }
        if self.cutter:
            write_text(folder / _TOKENIZER_FILE, self.cutter.tokenizer.to_str())
        write_text(folder / "MLmodel", _MLMODEL)  # for `mlflow.pyfunc.load_model`
        write_json(folder / MODEL_FILE, content, FORMAT_VERSION)


@dataclass(frozen=True)
class NeuralModel(StoredModel):
    sizes: InputSizes
    network: SpanModel

    def _posteriors(self, split: Split) -> Posteriors:
        return infer(self.network, split.batcher, self.run, flat=True)

    def _save_weights(self, path: Path) -> dict[str, Any]:
        write_tensors(path, self.network.state_dict())
        return {"sizes": asdict(self.sizes)}


@dataclass(frozen=True)
class FittedModel(StoredModel):
    fitted: Fitted

    def _posteriors(self, split: Split) -> Posteriors:
        learner = self.run.kind.of(self.run.settings)
        assert isinstance(learner, Learner)
        if not split.questions:
            return Posteriors(np.zeros((0, len(self.vocabulary.labels))), None)
        found = learner.predict(self.fitted, self.run.task, split.questions)
        return Posteriors(np.asarray(found, np.float32), None, one_label=True)

    def _save_weights(self, path: Path) -> dict[str, Any]:
        lists = {key: value for key, value in self.fitted.items() if isinstance(value, list)}
        arrays = {k: np.array(v, order="C") for k, v in self.fitted.items() if k not in lists}
        if odd := [key for key, array in arrays.items() if array.dtype.kind not in "biuf"]:
            raise TreewiseError(
                f"{self.run.model} gave {odd[0]!r}, which cannot be stored without pickle",
                "Let `fit` return only arrays of numbers and lists of strings.",
            )
        write_arrays(path, arrays)
        return {"lists": lists}


@dataclass(frozen=True)
class KernelModel(FittedModel):
    """`fitted` has one stack and, if there are any, the vocabulary's `vectors`."""

    sizes: InputSizes

    def vectors(
        self, states: Callable[[Text], np.ndarray] | None, vocabulary: Vocabulary | None = None
    ) -> Callable[[Text], np.ndarray]:
        """Of a text's words: the mean of a transformer's layers, or else rows of the table."""
        if states:
            return lambda text: states(text).mean(axis=1, dtype=np.float32)
        if (table := self.fitted.get("vectors")) is None:
            return lambda text: np.zeros((len(text.tokens or ()), 1), np.float32)
        return lambda text: table[(vocabulary or self.vocabulary).ids("word", text.words)]

    def _posteriors(self, split: Split) -> Posteriors:
        from treewise import kernel

        if not split.asking_instances:
            return Posteriors(np.zeros((0, len(self.vocabulary.labels))), None)
        states = None
        if by_number := split.batcher.states:
            texts = (text for example in split.examples for text in example.texts)
            states = {text: by_number(number) for number, text in enumerate(texts)}.__getitem__
        vectors = self.vectors(states, split.batcher.vocabulary)
        found = kernel.predict(self.fitted, split.examples, vectors)
        return Posteriors(found[split.asking_instances], None, one_label=True)

    def _save_weights(self, path: Path) -> dict[str, Any]:
        return super()._save_weights(path) | {"sizes": asdict(self.sizes)}


def load_model(folder: Path) -> StoredModel:
    content = read_json(folder / MODEL_FILE, FORMAT_VERSION)
    _check_plugins(content.pop("plugins", []), folder)
    _check_weights(folder / WEIGHTS_FILE, content.pop("weights_sha256", None))
    stored = content.pop("run")
    if isinstance(delta := stored["settings"].get("delta"), list):  # as version 1 has it
        stored["settings"]["delta"] = delta[0]
    run = Run.of(*(stored[key] for key in ("task", "model", "loss", "seed", "settings")))
    vocabulary = Vocabulary.from_json(content.pop("vocabulary"))
    lists, sizes = content.pop("lists", {}), InputSizes(**content.pop("sizes", {}))
    content.setdefault("verbatim", True)  # as parsers were before version 4
    if (parser := content["parser"]) and parser["kind"] == "spacy" and not parser["model"]:
        parser["model"] = former_pipeline(content["language"])
    content["parser"] = content["parser"] and Parser(**content["parser"])
    chosen, layout = content.pop("threshold", None), content.pop("layout", None)
    threshold, preparation = chosen and Threshold(**chosen), Preparation(**content)
    if not run.is_neural:
        fitted = lists | read_arrays(folder / WEIGHTS_FILE)
        if run.is_kernel:
            return KernelModel(run, preparation, vocabulary, fitted, sizes)
        return FittedModel(run, preparation, vocabulary, fitted, threshold=threshold)
    with torch.random.fork_rng(devices=[]):  # its first weights are drawn, though never used
        network = build_model(run, vocabulary, sizes)
    try:
        network.load_state_dict(read_tensors(folder / WEIGHTS_FILE))
    except RuntimeError:
        raise TreewiseError(
            f"the weights do not fit {run.model} as its code is now",
            "Restore the code that trained the model, or train it again.",
            file=folder,
        ) from None
    cutter = layout and _cutter(folder / _TOKENIZER_FILE, layout)
    parts = run, preparation, vocabulary, sizes, network.eval()
    return NeuralModel(*parts, threshold=threshold, cutter=cutter)


def _check_weights(path: Path, sha256: str | None) -> None:
    if sha256 and not (path.is_file() and file_sha256(path) == sha256):
        raise TreewiseError(
            "the weights are missing, truncated or damaged, or belong to another model",
            "Copy the model's whole folder again, or train it again.",
            file=path,
        )


def _cutter(path: Path, layout: dict[str, Any]) -> Cutter:
    try:
        return Cutter.restored(path.read_text(encoding="utf-8"), layout)
    except Exception:  # the tokenizers library raises no narrower one
        raise damaged(path) from None


def _check_plugins(plugins: list[list[str]], folder: Path) -> None:
    for kind, name, place in plugins:
        if not any((part.kind, part.name) == (kind, name) for part in every(installed=True)):
            raise TreewiseError(
                f"this needs the {kind} {name!r} of a plug-in that is not installed ({place})",
                f"Install its package or, if you trust that code, pass --component {place} "
                "(`components=` in Python).",
                file=folder,
            )

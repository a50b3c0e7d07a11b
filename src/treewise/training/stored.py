"""A stored model: `model.json` and `weights.safetensors`, with all that predicting needs."""

from dataclasses import asdict, dataclass
from pathlib import Path

from treewise.config.data import Parser
from treewise.config.run import Run
from treewise.features.vocabulary import Vocabulary
from treewise.files import read_json, write_json, write_text
from treewise.nn.model import SpanModel
from treewise.training.assembly import InputSizes, build_model
from treewise.training.checkpoints import read_tensors, write_tensors

FORMAT_VERSION = 1
MODEL_FILE = "model.json"
_MLMODEL = "flavors:\n  python_function:\n    loader_module: treewise.serving.pyfunc\n"


@dataclass(frozen=True)
class StoredModel:
    run: Run
    language: str
    parser: Parser | None  # None if it was trained on the corpus's own annotation
    one_sentence: bool
    trees: dict[str, str]  # as in `Features`
    sizes: InputSizes
    vocabulary: Vocabulary
    network: SpanModel

    def save(self, folder: Path) -> None:
        write_tensors(folder / "weights.safetensors", self.network.state_dict())
        content = {
            "run": self.run.model_dump(),
            "language": self.language,
            "parser": self.parser and self.parser.model_dump(),
            "one_sentence": self.one_sentence,
            "trees": self.trees,
            "sizes": asdict(self.sizes),
            "vocabulary": asdict(self.vocabulary),
        }
        write_text(folder / "MLmodel", _MLMODEL)  # for `mlflow.pyfunc.load_model`
        write_json(folder / MODEL_FILE, content, FORMAT_VERSION)

    @classmethod
    def load(cls, folder: Path) -> "StoredModel":
        content = read_json(folder / MODEL_FILE, FORMAT_VERSION)
        content["run"] = Run.model_validate(content["run"])
        content["parser"] = content["parser"] and Parser.model_validate(content["parser"])
        content["sizes"] = InputSizes(**content["sizes"])
        content["vocabulary"] = Vocabulary(**content["vocabulary"])
        network = build_model(content["run"], content["vocabulary"], content["sizes"])
        network.load_state_dict(read_tensors(folder / "weights.safetensors"))
        return cls(**content, network=network.eval())

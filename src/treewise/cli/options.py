"""The flags that several commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from treewise.api.options import Options
from treewise.common.errors import TreewiseError
from treewise.common.tasks import MetricName, TaskName
from treewise.corpus.formats.offsets import CountingName

_TASKS = (
    "document: a label for a text, such as its topic.",
    "pair: a label for two texts, such as entailment.",
    "relation: a label for two marked entities.",
    "entity: labels for a span, such as an aspect's sentiment.",
    "role: labels for a predicate's given argument.",
    "coref: whether two mentions mean the same.",
    "srl: find and label a predicate's arguments.",
)
Task = Annotated[TaskName, Option(metavar="TASK", help="\n\n".join(_TASKS), rich_help_panel="Task")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
InputFile = Annotated[Path, Argument(metavar="FILE", help="A file, a folder, or - for stdin.")]
ModelFolder = Annotated[Path, Argument(metavar="DIR", help="A model, a study or a run.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where the model runs.")]
Cores = Annotated[int | None, Option(min=1, help="Default: all.")]
Components = Annotated[
    list[str] | None, Option(metavar="MODULE:CLASS", help="A component of your own, to import.")
]

_PARSER_SPEC = "spacy, corenlp or stanza, with -constituents and :MODEL as needed."


def _reading(help: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="Reading files")


def _column(content: str) -> Any:
    return _reading(f"Name or number of the {content} column.", metavar="COLUMN")


@dataclass(frozen=True)
class Reading:
    format: Annotated[str | None, _reading("Found from the file if not given.")] = None
    text_column: Annotated[str | None, _column("text")] = None
    text_b_column: Annotated[str | None, _column("second text's")] = None
    label_column: Annotated[str | None, _column("label")] = None
    id_column: Annotated[str | None, _column("id")] = None
    e1_column: Annotated[str | None, _column("first span's")] = None
    e2_column: Annotated[str | None, _column("second span's")] = None
    offsets: Annotated[
        CountingName | None,
        _reading("What the spans' offsets count.", metavar="COUNTING"),
    ] = None
    group_column: Annotated[
        str | None, _reading("Rows that share a value here are kept together.", metavar="COLUMN")
    ] = None
    negative: Annotated[
        str | None, _reading("The class that means no relation.", metavar="LABEL")
    ] = None
    separator: Annotated[str | None, _reading("One character, or tab.")] = None
    header: Annotated[bool | None, _reading("Whether a row names the columns.")] = None
    quoting: Annotated[bool | None, _reading("Whether quotes enclose fields.")] = None
    encoding: Annotated[str | None, _reading("Such as utf-8, gb18030 or cp1252.")] = None
    sheet: Annotated[str | None, _reading("Name or number of an Excel sheet.")] = None
    skip_bad_rows: Annotated[
        bool | None, _reading("List broken rows and leave them out.", "--skip-bad-rows")
    ] = None
    exact_labels: Annotated[
        bool | None, _reading("Take each label as a class, as it is written.", "--exact-labels")
    ] = None
    option: Annotated[
        list[str] | None, _reading("An option of a corpus format.", metavar="KEY=VALUE")
    ] = None

    @property
    def options(self) -> dict[str, Any]:
        """Those that were given, as the reader takes them."""
        flags = {key: value for key, value in asdict(self).items() if value is not None}
        further = assignments(flags.pop("option", []), "--option")
        if twice := flags.keys() & further.keys():
            raise TreewiseError(f"{min(twice)} is given twice", "Give it once.")
        return flags | further


@dataclass(frozen=True)
class Training:
    task: Task
    train: Annotated[Path, Option(metavar="FILE", help="Labelled examples.")]
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, or one to resume in.")]
    dev: Annotated[
        Path | None, Option(metavar="FILE", help="Default: a tenth of the training file.")
    ] = None
    test: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Examples to score on. ask takes several.")
    ] = None
    name: Annotated[
        str | None, Option(help="The dataset's, in tables and figures. Default: the file's.")
    ] = None
    lang: Annotated[
        str | None, Option(help="A code such as en, zh or de. Default: identified.")
    ] = None
    epochs: Annotated[
        int | None, Option(min=1, help="Default: until the dev score stops rising.")
    ] = None
    seed: Annotated[int, Option(min=0, max=2**32, help="The (first) random seed.")] = Options.seed
    metric: Annotated[MetricName | None, Option(help="Default: one that suits the labels.")] = None
    parser: Annotated[
        list[str] | None,
        Option(help=f"{_PARSER_SPEC} Or given, for the file's own trees. ask compares several."),
    ] = None
    vectors: Annotated[
        str | None, Option(help="A spaCy pipeline, a file of word vectors, or none.")
    ] = None
    transformer: Annotated[
        str | None, Option(metavar="NAME", help="A Hugging Face encoder, in place of word vectors.")
    ] = None
    finetune: Annotated[
        bool, Option("--finetune", help="Train the transformer too; a MiniLM if none is named.")
    ] = False
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting of a run.")
    ] = None
    component: Components = None
    device: Device = "auto"
    tracking_uri: Annotated[str | None, Option(help="MLflow's store, or none.")] = (
        Options.tracking_uri
    )

    def keywords(self, reading: Reading) -> dict[str, Any]:
        """As the Python functions take them."""
        flags = asdict(self)
        flags |= {"data": flags.pop("train"), "components": flags.pop("component") or ()}
        if self.parser and len(self.parser) == 1:
            flags["parser"] = self.parser[0]
        if self.test and len(self.test) == 1:
            flags["test"] = self.test[0]
        return flags | {
            "settings": assignments(self.settings or [], "--set"),
            "reading": reading.options,
        }


@dataclass(frozen=True)
class Serving:
    parser: Annotated[str | None, Option(help=f"Instead of the model's own: {_PARSER_SPEC}")] = None
    transformer: Annotated[
        str | None, Option(help="Where the model's transformer lies now, if it has moved.")
    ] = None
    component: Components = None
    lang: Annotated[
        str | None, Option(help="Take the texts to be in this, the model's language.")
    ] = None

    @property
    def options(self) -> dict[str, Any]:
        return {
            "lang": self.lang,
            "parser": self.parser,
            "transformer": self.transformer,
            "components": self.component or (),
        }


def assignments(given: list[str], flag: str) -> dict[str, Any]:
    """`KEY=VALUE` strings as a dictionary. Values are YAML, as in params.yaml."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    values = {}
    for assignment in given:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise TreewiseError(f"{flag} {assignment} has no value", "Write KEY=VALUE.")
        if (key := key.strip().replace("-", "_")) in values:
            raise TreewiseError(f"{flag} {key} is given twice", "Give it once.")
        try:
            values[key] = YAML(typ="safe").load(text)
        except YAMLError:
            raise TreewiseError(
                f"the value in {flag} {assignment} is not valid YAML", "Put it in quotes."
            ) from None
    return values

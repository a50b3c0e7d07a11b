"""What each job needs to know. Paths are relative to the project, so that it can move."""

from pathlib import Path
from typing import ClassVar

from treewise.config.data import Dataset, Hosts, Parser, Source
from treewise.config.features import FeatureSettings
from treewise.config.identity import digest
from treewise.config.params import Device
from treewise.config.run import Run
from treewise.config.schema import Schema
from treewise.config.selection import Selection
from treewise.files import read_json, write_json

FORMAT_VERSION = 1
SCRATCH = ".treewise"  # working files, which can all be made again
REFERENCE = Path("results/reference")


class Job(Schema):
    function: ClassVar[str]  # "module:function" in treewise.pipeline, imported only to run it

    label: str
    """What its messages begin with."""
    output: str
    """The file whose presence says that the job is done."""
    inputs: list[str]
    """The outputs of other jobs."""

    @property
    def folder(self) -> Path:
        return Path(self.output).parent

    def save(self) -> None:
        """Leave the job where the process that makes its output will look."""
        content = {"kind": type(self).__name__, **self.model_dump()}
        write_json(_job_file(self.output), content, FORMAT_VERSION)


class DownloadJob(Job):
    function = "prepare:download"

    sources: list[Source]
    mirrors: list[str]
    hosts: Hosts
    required: bool


class ReadJob(Job):
    function = "prepare:read"

    dataset: Dataset
    root: str
    sha256: str
    limit: dict[str, int]


class ParserJob(Job):
    function = "prepare:install_parser"

    parser: Parser
    language: str


class ParseJob(Job):
    function = "prepare:parse"

    examples: str
    parser: Parser
    language: str
    one_sentence: bool
    shard: int
    shards: int


class Parsed(Schema):
    """A corpus with its parses. Without a parser, the corpus's own annotation serves."""

    examples: str
    parser: Parser | None
    shards: list[str]


class FeaturesJob(Job):
    function = "featurize:features"

    parsed: Parsed
    settings: FeatureSettings
    spacy_vectors: str | None
    vector_folder: str | None
    vector_pattern: str
    extra_words: int


class StatesJob(Job):
    function = "featurize:states"

    parsed: Parsed
    units: str
    transformer: str
    revision: str
    bfloat16: bool = False
    device: Device
    cache: str
    """Where the states lie. They are too large to version, and are made again when missing."""


class TrainJob(Job):
    function = "train:train"

    identity: str
    dataset_name: str
    dataset: Dataset
    variant: str
    run: Run
    parser: Parser | None
    features: str
    states: StatesJob | None
    device: Device
    tracking_uri: str | None


class AnalyseJob(Job):
    function = "analyse:analyse"

    run: str
    features: str
    states: StatesJob | None


class SelectionJob(Job):
    """A job on all the runs of the suite."""

    selection: Selection
    identity: str
    """Covers the selection and the code that presents it."""
    tracking_uri: str | None


class TablesJob(SelectionJob):
    function = "report:tables"


class FiguresJob(SelectionJob):
    function = "report:figures"


class TrackJob(SelectionJob):
    function = "report:track"


class ReferenceJob(SelectionJob):
    function = "report:reference"

    features: dict[str, str]
    """For each analysis of a relation run, the folder that has the parses of its examples."""


def _job_file(output: str) -> Path:
    return Path(SCRATCH, "jobs", f"{digest(output)}.json")


def load_job(output: str) -> Job:
    content = read_json(_job_file(output), FORMAT_VERSION)
    kind: type[Job] = globals()[content.pop("kind")]
    return kind.model_validate(content)

"""Settings that say where data, parsers and vectors come from."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, PositiveInt, StringConstraints, model_validator

from treewise.common.schema import Name, OneOrMore, Schema
from treewise.common.tasks import MetricName, TaskName


class Hosts(Schema):
    """Base addresses of downloads."""

    files: str = "https://raw.githubusercontent.com"
    archives: str = "https://codeload.github.com"


class Source(Schema):
    """Files in a GitHub repository, at an address, or in a folder that the user supplies."""

    repository: str | None = None
    """`owner/name` on GitHub."""
    commit: str | None = None
    archive: bool = False
    """Take the commit's archive rather than single files; `paths` may then be glob patterns."""
    url: str | None = None
    folder: str | None = None
    paths: OneOrMore[str] = Field(default_factory=list)
    """The files needed. For a folder, none means all."""
    sha256: str | None = None
    """Checksum of those files together, as `treewise.common.files.files_sha256` computes it."""
    obtain: str = ""
    """How to get the files by hand, shown when they are missing."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if [self.repository, self.url, self.folder].count(None) != 2:
            raise ValueError("give exactly one of repository, url and folder")
        if self.repository and not (self.commit and self.paths):
            raise ValueError("a repository needs a commit and paths")
        return self


class Dataset(Schema):
    task: TaskName
    format: str
    """A reader's name, or `control` for a generated corpus."""
    language: str = "en"
    """If it is not given, texts in another language are refused."""
    metric: MetricName | Annotated[str, StringConstraints(pattern="^tacred:.")] = "accuracy"
    """`tacred:LABEL` is micro-F1 without the class LABEL."""
    source: OneOrMore[Source] = Field(default_factory=list)
    """Downloaded sources are merged into one folder."""
    splits: dict[Name, OneOrMore[str]] = Field(default_factory=dict)
    """Each split's files, as glob patterns. Any split but `train` and `dev` is a test set."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """The reader's own options."""
    columns: dict[str, str] = Field(default_factory=dict)
    """The options, such as `text_column`, with which its models read new files."""
    carve: dict[Name, Annotated[float, Field(gt=0, lt=1)]] = Field(default_factory=dict)
    """Splits to sample from `train`, stratified, with their shares. `dev` defaults to 0.1."""
    split_ids: str | None = None
    """A file, relative to the working folder, that fixes the carved splits and the folds."""
    official_split: bool = False
    """Published scores rest on these splits, so keep them as they are. Otherwise the examples that
    repeat a held-out one are left out of `train` and `dev`."""
    counts: dict[Name, PositiveInt] = Field(default_factory=dict)
    """Examples expected in each split as read, before carving. Another number is an error."""
    one_sentence: bool = False
    """Parse each text as a single sentence."""
    shards: PositiveInt = 2
    """Number of parsing jobs."""
    title: str = ""
    paper: bool = False
    """True for a paper's own dataset: only then are its figures quoted beside ours."""
    stands_in_for: str = ""
    credit: str = ""
    terms: str = ""

    @property
    def synthetic(self) -> bool:
        return self.format == "control"

    @property
    def split_names(self) -> list[str]:
        generated = ["test"] if self.synthetic else []
        return list(dict.fromkeys(["train", "dev", *generated, *self.splits, *self.carve]))


HELD_OUT = "held-out"  # what the kernel model scores without a test set: train and dev


def splits_for_testing(splits: Iterable[str]) -> list[str]:
    return [name for name in splits if name not in ("train", "dev")]


class Parser(Schema):
    kind: Literal["spacy", "corenlp", "stanza"]
    model: str = ""
    """A spaCy pipeline's name, or a folder with the parser's models. Empty: the default ones."""
    constituents: bool = False
    """Also produce constituency trees (CoreNLP and Stanza)."""
    options: dict[str, str] = Field(default_factory=dict)
    """CoreNLP properties, or arguments of Stanza's pipeline."""


class Transformer(Schema):
    """A pretrained transformer: where it is, and the checksum by which it is known."""

    name: str
    revision: str
    sha256: str
    bfloat16: bool
    cache: str
    """Where its frozen states lie. Too large to version, they are made again when missing."""


class Vectors(Schema):
    """Word vectors from a spaCy pipeline, or from a GloVe, word2vec or fastText text file."""

    spacy: str | None = None
    """A pipeline's name or folder. Empty: the pipeline of the dataset's language."""
    source: Source | None = None
    """A source of one file, plain or compressed."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.spacy is None) == (self.source is None):
            raise ValueError("give either spacy or source")
        return self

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
    """A repository on GitHub, as `owner/name`."""
    commit: str | None = None
    """The repository's commit."""
    archive: bool = False
    """Download the commit's archive rather than single files. `paths` may then be patterns."""
    url: str | None = None
    """The address of a single file."""
    folder: str | None = None
    """A folder that you fill yourself."""
    paths: OneOrMore[str] = Field(default_factory=list)
    """The files that are needed. For a folder, an empty list means all."""
    sha256: str | None = None
    """The checksum of those files together. To learn it, enter any value, and the error gives the
    right one."""
    obtain: str = ""
    """How to get the files by hand. It is shown when they are missing."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if [self.repository, self.url, self.folder].count(None) != 2:
            raise ValueError("give exactly one of repository, url and folder")
        if self.repository and not (self.commit and self.paths):
            raise ValueError("a repository needs a commit and paths")
        return self


class Dataset(Schema):
    task: TaskName
    """What gets a label."""
    format: str
    """The format of the files, or `control` for a synthetic corpus."""
    language: str = "en"
    """The language's code. If it is not given, texts that are not in English are refused."""
    metric: MetricName | Annotated[str, StringConstraints(pattern="^tacred:.")] = "accuracy"
    """The score that decides. `tacred:LABEL` is micro-F1 without the class LABEL."""
    source: OneOrMore[Source] = Field(default_factory=list)
    """Where the files come from. A list of downloads is merged into one folder."""
    splits: dict[Name, OneOrMore[str]] = Field(default_factory=dict)
    """Each split's files, as patterns. Any split but `train` and `dev` is a test set."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """The format's options."""
    columns: dict[str, str] = Field(default_factory=dict)
    """The options, such as `text_column`, with which the trained models read new files."""
    carve: dict[Name, Annotated[float, Field(gt=0, lt=1)]] = Field(default_factory=dict)
    """The splits to hold out from `train`, with their shares, as in `{test: 0.2}`. A missing `dev`
    gets 0.1."""
    split_ids: str | None = None
    """A file, relative to the working folder, that fixes the held-out splits and the folds."""
    official_split: bool = False
    """Keep the splits as they are, even where they share examples, because published scores rest on
    them."""
    counts: dict[Name, PositiveInt] = Field(default_factory=dict)
    """The number of examples that each split must have when it is read."""
    one_sentence: bool = False
    """Parse each text as a single sentence."""
    shards: PositiveInt = 2
    """The number of parsing jobs."""
    title: str = ""
    """The dataset's name in tables."""
    paper: bool = False
    """Whether this is a paper's own dataset. Only then are the paper's figures quoted."""
    stands_in_for: str = ""
    """The dataset of the papers that this one replaces."""
    credit: str = ""
    """Who made the data."""
    terms: str = ""
    """The terms of its use."""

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
    """The parsing program."""
    model: str = ""
    """A spaCy pipeline's name, or a folder with the parser's models. By default, the language
    decides."""
    constituents: bool = False
    """Also produce constituency trees, which CoreNLP and Stanza can do."""
    options: dict[str, str] = Field(default_factory=dict)
    """CoreNLP properties, or arguments of Stanza's pipeline."""


class Vectors(Schema):
    """Word vectors from a spaCy pipeline, a transformer, or a GloVe, word2vec or fastText file."""

    spacy: str | None = None
    """A pipeline's name or folder. Empty: the pipeline of the dataset's language."""
    source: Source | None = None
    """A source of one text file, plain or compressed."""
    transformer: str | None = None
    """A Hugging Face encoder's name or folder. A word gets the mean of its pieces' input
    embeddings, reduced to their first 300 principal components."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(origin is not None for origin in (self.spacy, self.source, self.transformer)) != 1:
            raise ValueError("give one of spacy, source and transformer")
        return self

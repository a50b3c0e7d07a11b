"""The description of a study: the shape of `params.yaml`, which the commands build too."""

from typing import Any, Literal

from pydantic import Field, PositiveFloat, model_validator

from treewise.common.schema import Name, OneOrMore, Schema
from treewise.components.registry import include
from treewise.config.data import Dataset, Hosts, Parser, Vectors
from treewise.config.layers import Layer
from treewise.config.selection import DEFAULT_MARGIN

Device = Literal["auto", "cpu", "cuda"]
DEFAULT_SUITE = "quick"


class Experiment(Schema):
    """A dataset, and the runs to compare on it."""

    runs: OneOrMore[str]
    """Each is `MODEL` or `MODEL+LOSS`."""
    dataset: str | None = None
    """By default, the experiment's key."""
    variant: Name | None = None
    """What tables call its runs. By default `default` or, if it names a dataset, its key."""
    settings: Layer = Field(default_factory=dict)
    """They replace the defaults, and `overrides` replaces them."""
    treatment: str | None = None
    """The entry of `runs` that answers whether syntax helps. Its other arms are derived from it."""
    margin: PositiveFloat = DEFAULT_MARGIN
    """The smallest gain of the treatment that would matter, in points."""
    control_of: str | None = None
    """The variant whose runs these repeat with other `trees` or with `corruption`."""
    claims: bool = False
    """Test the papers' claims on these runs, as they always are on the variant `default`."""


class Tracking(Schema):
    uri: str | None = "sqlite:///mlflow.db"
    """Any MLflow tracking URI, or null for none. MLFLOW_TRACKING_URI overrides it."""


class Params(Schema):
    suite: Name = DEFAULT_SUITE
    """The suite to run."""
    only: OneOrMore[str] = Field(default_factory=list)
    """Datasets or experiments of the suite to run; none means all."""
    missing: Literal["skip", "fail"] | None = None
    """What to do when a dataset or model cannot be had. By default only `quick` goes on."""
    mirrors: OneOrMore[str] = Field(default_factory=list)
    """Folders that are tried before the network. TREEWISE_MIRROR overrides them."""
    hosts: Hosts = Hosts()
    device: Device = "auto"
    tracking: Tracking = Tracking()
    components: OneOrMore[str] = Field(default_factory=list)
    """Your own, each as `module:Class`. Installed plug-ins need no entry."""
    overrides: Layer = Field(default_factory=dict)
    """Settings that replace those of every run."""
    suites: dict[Name, dict[Name, Experiment]] = Field(default_factory=dict)
    parsers: dict[Name, Parser] = Field({"spacy": Parser(kind="spacy")})
    vectors: dict[Name, Vectors] = Field({"spacy": Vectors(spacy="")})
    datasets: dict[Name, Dataset] = Field(default_factory=dict)

    @property
    def skips_missing(self) -> bool:
        return self.missing == "skip" or (self.missing is None and self.suite == DEFAULT_SUITE)

    @model_validator(mode="before")
    @classmethod
    def _include_components(cls, content: dict[str, Any]) -> dict[str, Any]:
        """First, so that their settings are known."""
        places = content.get("components", [])
        for place in places if isinstance(places, list) else [places]:
            include(str(place))
        return content

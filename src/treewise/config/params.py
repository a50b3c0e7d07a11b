"""The description of a study: the shape of `params.yaml`, which the commands build too."""

from typing import Any, Literal

from pydantic import Field, PositiveFloat, model_validator

from treewise.common.schema import Name, OneOrMore, Schema
from treewise.components.registry import include
from treewise.config.data import Dataset, Hosts, Parser, Vectors
from treewise.config.layers import Layer
from treewise.config.selection import DEFAULT_MARGIN, DEFAULT_VARIANT

Device = Literal["auto", "cpu", "cuda"]


class Variant(Schema):
    runs: OneOrMore[str]
    """Each is `MODEL` or `MODEL+LOSS`."""
    presets: OneOrMore[str] = Field(default_factory=list)
    """Names from `presets`, applied in order before `settings`."""
    settings: Layer = Field(default_factory=dict)
    by_run: dict[str, Layer] = Field(default_factory=dict)
    """Further settings for single entries of `runs`. An experiment's hold in its variants too."""
    treatment: str | None = None
    """The entry of `runs` that answers whether syntax helps. Its other arms are derived from it."""
    claims: bool = False
    """Test the papers' claims on this variant, as they always are on the default runs."""


class Experiment(Variant):
    """What a suite trains on one dataset."""

    margin: PositiveFloat = DEFAULT_MARGIN
    """The smallest gain that would matter, in points."""
    variants: dict[Name, Variant] = Field(default_factory=dict)
    """Ablations: further runs, with settings on top of the experiment's."""

    @property
    def treatments(self) -> dict[str, str]:
        """By variant. Only one may be declared."""
        groups: dict[str, Variant] = {DEFAULT_VARIANT: self, **self.variants}
        return {name: g.treatment.removesuffix("+ce") for name, g in groups.items() if g.treatment}


class Tracking(Schema):
    uri: str | None = "sqlite:///mlflow.db"
    """Any MLflow tracking URI, or null for none. MLFLOW_TRACKING_URI overrides it."""


class Params(Schema):
    suite: Name = "quick"
    only: OneOrMore[str] = Field(default_factory=list)
    missing: Literal["skip", "fail"] = "skip"
    mirrors: OneOrMore[str] = Field(default_factory=list)
    hosts: Hosts = Hosts()
    device: Device = "auto"
    tracking: Tracking = Tracking()
    components: OneOrMore[str] = Field(default_factory=list)
    overrides: Layer = Field(default_factory=dict)
    presets: dict[Name, Layer] = Field(default_factory=dict)
    suites: dict[Name, dict[Name, Experiment]]
    parsers: dict[Name, Parser] = Field({"spacy": Parser(kind="spacy")})
    vectors: dict[Name, Vectors] = Field(default_factory=dict)
    datasets: dict[Name, Dataset]

    @model_validator(mode="before")
    @classmethod
    def _include_components(cls, content: dict[str, Any]) -> dict[str, Any]:
        """First, so that their settings are known."""
        places = content.get("components", [])
        for place in places if isinstance(places, list) else [places]:
            include(str(place))
        return content

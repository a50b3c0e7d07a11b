"""The options of `ask`, `train` and `compare`, with the defaults that the commands share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import Any

from treewise.common.errors import TreewiseError
from treewise.common.schema import check_known
from treewise.common.tasks import TASKS
from treewise.components.kinds import Component

Data = Any  # a file, a folder, "-" for standard input, or a DataFrame
Named = str | type[Component]  # a component's name, its `module:Class`, or its class
NONE = "none"
SEEDS_TO_ASK, SEEDS_TO_COMPARE = 5, 3
READING = (
    *("format", "encoding", "separator", "header", "quoting", "sheet", "skip_bad_rows"),
    *("text_column", "text_b_column", "label_column", "id_column", "group_column", "exact_labels"),
    *("e1_column", "e2_column", "offsets", "negative"),
)


@dataclass(frozen=True)
class Options:
    """None leaves a choice to `treewise.api.choices` and `treewise.config.defaults`."""

    task: str
    out: str | PathLike[str] | None = None  # None: a new temporary folder
    dev: Data = None
    test: Data = None
    lang: str | None = None
    epochs: int | None = None
    seed: int = 1
    metric: str | None = None
    parser: str | None = None
    vectors: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    components: Sequence[Named] = ()
    device: str = "auto"
    tracking_uri: str | None = "sqlite:///mlflow.db"
    reading: Mapping[str, Any] = field(default_factory=dict)  # the format, and its options
    transformer: str | None = None
    finetune: bool = False
    name: str | None = None  # the dataset's, in tables and figures

    @property
    def chosen(self) -> dict[str, Any]:
        """The settings that the user gave, in `settings` or as options of their own."""
        named = {key: getattr(self, key) for key in ("epochs", "parser", "vectors", "transformer")}
        named |= {"words": self.transformer and "transformer", "finetune": self.finetune or None}
        named = {key: value for key, value in named.items() if value is not None}
        for key, value in named.items():
            if self.settings.get(key, value) != value:
                cause = f"{key} is given twice, as {value!r} and as {self.settings[key]!r}"
                raise TreewiseError(cause, "Give it once.")
        return {**self.settings, **named}

    @classmethod
    def of(cls, task: str, keywords: Mapping[str, Any]) -> "Options":
        check_known(task, TASKS, "task")
        for key in keywords:
            check_known(key, [*(own.name for own in fields(cls)), *READING], "option")
        if isinstance(keywords.get("parser"), list | tuple):
            cause = "--parser is given more than once, and only ask compares parsers"
            raise TreewiseError(cause, "Give it once.")
        if isinstance(keywords.get("test"), list | tuple):
            cause = "--test is given more than once, and only ask takes several test sets"
            raise TreewiseError(cause, "Give it once.")
        reading = {key: value for key, value in keywords.items() if key in READING}
        own = {key: value for key, value in keywords.items() if key not in READING}
        own["reading"] = {**own.get("reading", {}), **reading}
        return cls(task, **own)

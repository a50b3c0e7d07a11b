"""The settings that decide how examples become tensors."""

from typing import Literal

from treewise.config.models import MODELS
from treewise.config.run import Run
from treewise.config.schema import Schema
from treewise.config.tasks import TASKS


class FeatureSettings(Schema):
    task: str
    units: Literal["words", "characters"] = "words"
    entities: Literal["flag", "types", "mask"] = "flag"
    trees: Literal["parsed", "random"] = "parsed"
    binarize: Literal["left", "right"] = "right"
    forest: bool = False
    """Whether constituency trees are needed."""

    @classmethod
    def of(cls, run: Run) -> "FeatureSettings":
        forest = TASKS[run.task].labels_spans or MODELS[run.model].structure == "constituents"
        shared = run.settings.model_dump(include={"units", "entities", "trees", "binarize"})
        return cls(task=run.task, forest=forest, **shared)

"""The settings that decide which examples become tensors, and how."""

from typing import Literal

from treewise.common.schema import Schema
from treewise.common.tasks import TASKS
from treewise.components.kinds import TreeSource
from treewise.components.registry import find
from treewise.config.run import PARSED, Run


class FeatureSettings(Schema):
    task: str
    units: Literal["words", "characters"] = "words"
    entities: Literal["flag", "types", "mask", "none"] = "flag"
    trees: str = PARSED
    corruption: float = 0.0
    binarize: Literal["left", "right"] = "right"
    prune: int | None = None
    keep_between: bool = False
    arc_labels: bool = False
    overlap: bool = False
    forest: bool = False
    """Whether constituency trees are needed."""
    reads: Literal["symbols", "transformer", "pieces", "text", "parses"] = "symbols"
    """What the model takes its words from."""

    @classmethod
    def of(cls, run: Run) -> "FeatureSettings":
        return cls(
            task=run.task,
            forest=TASKS[run.task].labels_spans or run.kind.structure == "constituents",
            reads=run.words.reads if run.is_neural else "parses" if run.is_kernel else "text",
            **run.inputs.model_dump(include=set(cls.model_fields)),
        )

    @property
    def source(self) -> type[TreeSource]:
        return find(TreeSource, self.trees)

    @property
    def alters_trees(self) -> bool:
        return self.trees != PARSED or self.corruption > 0

    @property
    def reads_parsed_nodes(self) -> bool:
        """Whether a forest takes its tags, and perhaps more, from the text's own parse."""
        return self.source.keeps_tags or TASKS[self.task].labels_spans

"""One training: its components, its place on each axis, and the settings that it uses."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from treewise.common.schema import Schema
from treewise.common.tasks import TASKS
from treewise.components.kinds import Component, Encoder, Loss, Model, TreeSource, WordEncoder
from treewise.components.neural import Neural
from treewise.components.registry import find

GIVEN = "given"
GIVEN_TREES = "given with the corpus"  # as a run's record says it
PARSED = "parsed"
FINE_TUNED = "finetuned"
KERNEL = "kernel"
# The kernel model's views and ridge are fixed, so its settings only choose its examples and words.
KERNEL_SETTINGS = {
    *("limit", "train_size", "parser", "vectors", "extra_words"),
    *("words", "transformer", "transformer_revision"),
}


class Inputs(Component):
    """Which examples a run sees, and in what form."""

    limit: dict[str, PositiveInt] = Field(default_factory=dict)
    """Cut splits down to these sizes by a fixed sample, as in `{train: 1000}`."""
    folds: Annotated[int, Field(ge=2)] | None = None
    """Cross-validate in this many folds of train and the first test set together. A dev set that is
    given serves every fold."""
    train_size: PositiveInt | None = None
    """Train on a fixed sample of this size. A larger sample holds every smaller one."""
    parser: str = "spacy"
    """A name from `parsers`, or `given` for the corpus's own annotation."""
    trees: str = PARSED
    """The trees that the model reads: `parsed`, `none`, or the made-up `local`, `chain`, `balanced`
    or `random`."""
    corruption: Annotated[float, Field(ge=0, le=1)] = 0.0
    """The share of a parse's attachments that are redrawn as in `local` trees."""
    binarize: Literal["left", "right"] = "right"
    """The direction in which constituency trees branch."""
    units: Literal["words", "characters"] = "words"
    """What gets a node of the graph. Characters share their word's vector, edges and tags."""
    entities: Literal["flag", "types", "mask", "none"] = "flag"
    """How a relation's entities are shown: by a flag, by their annotated types, or by those types
    in place of their words. With `none`, only the head knows where they are."""
    prune: NonNegativeInt | None = None
    """For relations, keep only the words within this many arcs of the path between the entities.
    Null keeps the whole tree."""
    keep_between: bool = False
    """With `prune`, a model without edges keeps only the entities and the words between them."""
    arc_labels: bool = False
    """Give each dependency arc its label."""
    overlap: bool = False
    """Mark each word that recurs in a pair's other text, or in a relation's entities."""


class Skew(Component):
    """What any learner does about skewed classes."""

    class_weights: Annotated[float, Field(ge=0, le=1)] = 0.0
    """Weigh each class by its count to minus this power: 0 is unweighted, and 1 balanced. It
    defaults to 0.5 if one class is over three times another and the metric is an F1 or Matthews."""
    threshold: bool = False
    """Choose on dev how likely a label must be to win over the null or commonest one. It is on by
    default wherever `class_weights` is."""


def is_fine_tuned(settings: Mapping[str, Any]) -> bool:
    return bool(settings.get("finetune")) or settings.get("words") == FINE_TUNED


class Run(Schema):
    task: str
    model: str
    loss: str
    seed: int
    fold: int | None = None  # from 1
    settings: dict[str, Any]  # each that it uses, and no other

    @classmethod
    def of(cls, task: str, model: str, loss: str, seed: int, given: Mapping[str, Any]) -> "Run":
        if given.get("trees", PARSED) != PARSED:  # there is no parse to corrupt
            given = {**given, "corruption": 0.0}
        if is_fine_tuned(given):
            given = {**given, "finetune": True, "words": FINE_TUNED}
        if issubclass(find(Model, model), Encoder):
            given = {**find(WordEncoder, Neural.of(given).words).prefers, **given}
        whole = cls(task=task, model=model, loss=loss, seed=seed, settings=dict(given))
        values = {key: v for part in whole._owners for key, v in part.of(given)}
        keys = values.keys() - whole._unused_keys()
        if whole.is_kernel:
            keys &= KERNEL_SETTINGS
        used = {key: values[key] for key in sorted(keys)}
        return cls(task=task, model=model, loss=loss, seed=seed, settings=used)

    @property
    def name(self) -> str:
        return self.model if self.loss == "ce" else f"{self.model}+{self.loss}"

    @property
    def kind(self) -> type[Model]:
        return find(Model, self.model)

    @property
    def is_neural(self) -> bool:
        return issubclass(self.kind, Encoder)

    @property
    def is_kernel(self) -> bool:
        return self.model == KERNEL

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs.of(self.settings)

    @cached_property
    def skew(self) -> Skew:
        return Skew.of(self.settings)

    @cached_property
    def training(self) -> Neural:
        return Neural.of(self.settings)

    @cached_property
    def objective(self) -> Loss:
        return find(Loss, self.loss).of(self.settings)

    @property
    def words(self) -> type[WordEncoder]:
        return find(WordEncoder, self.training.words)

    @property
    def components(self) -> list[type[Component]]:
        if not self.is_neural:
            return [self.kind]
        trees = [find(TreeSource, self.inputs.trees)] if self.kind.reads_trees() else []
        return [Neural, self.words, self.kind, find(Loss, self.loss), *trees]

    @property
    def _owners(self) -> list[type[Component]]:
        for_words: list[type[Component]] = [Neural, self.words] if self.is_kernel else []
        return [Inputs, Skew, *for_words, *self.components]

    def described(self) -> dict[str, Any]:
        """All that the run depends on, flat, as records and MLflow show it."""
        fold = {"fold": self.fold} if self.fold else {}
        return {"model": self.model, "loss": self.loss, "seed": self.seed} | fold | self.settings

    def _unused_keys(self) -> set[str]:
        """The keys of its components that this task and model leave without effect."""
        task, nodes = TASKS[self.task], self.kind.structure == "constituents"
        arcs = self.kind.structure == "dependencies"
        is_relation, is_pair = (self.is_neural and self.task == t for t in ("relation", "pair"))
        can_prune = arcs and self.task == "relation"
        is_pruned = can_prune and self.inputs.prune is not None
        has_vectors = self.settings.get("vectors", "spacy") is not None
        uses = {
            ("embedding_size",): not has_vectors,
            ("extra_words", "freeze_embeddings", "vector_scale"): has_vectors,
            ("parser",): self.is_neural or self.is_kernel or task.labels_spans,
            ("words",): self.is_neural or "transformer" in self.words.model_fields,
            ("units",): self.is_neural,
            ("entities", "pooled_l2", "hidden_layer"): is_relation,
            ("overlap",): is_pair or is_relation,
            ("feature_size",): is_relation or (is_pair and self.inputs.overlap),
            ("head_size",): task.head not in ("linear", "pair")  # these have no hidden layer
            or (is_relation and self.training.hidden_layer),
            ("trees", "corruption"): self.kind.reads_trees(),
            ("binarize",): nodes or task.finds_spans,
            ("prune",): can_prune,
            ("keep_between",): is_pruned and not find(TreeSource, self.inputs.trees).has_edges,
            ("arc_labels",): arcs,
            ("majority_share",): not task.labels_spans,
            ("one_label",): task.head == "probe",
            ("train_on_tiles",): nodes and task.head == "probe",
        }
        return {key for keys, used in uses.items() if not used for key in keys}

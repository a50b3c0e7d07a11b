"""The settings of one training run, and which of them each stage depends on.

A value equal to its default here stays out of an artifact's identity, so that adding a setting
invalidates nothing. A default must therefore never change.
"""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from treewise.config.models import MODELS
from treewise.config.schema import OneOrMore, Schema
from treewise.config.selection import Averaging
from treewise.config.tasks import TASKS

Rate = Annotated[float, Field(ge=0, lt=1)]
GIVEN = "given"


class RunSettings(Schema):
    seeds: OneOrMore[NonNegativeInt] = Field(default=[1], min_length=1)
    """One run is trained for each."""
    limit: dict[str, PositiveInt] = Field(default_factory=dict)
    """Cut splits down to these sizes, by a fixed sample. Tables say so."""

    parser: str = "spacy"
    """A name from `parsers`, or `given` for the corpus's own annotation."""
    trees: Literal["parsed", "random"] = "parsed"
    """`random` is the control for the sentence tasks."""
    binarize: Literal["left", "right"] = "right"
    """The direction in which constituency trees branch."""
    units: Literal["words", "characters"] = "words"
    """What gets a node. Characters share their word's vector, edges and tags."""
    entities: Literal["flag", "types", "mask"] = "flag"
    """Relations: flag the entities in the NER feature, put their annotated types there, or
    replace their words by those types."""

    words: Literal["bilstm", "transformer"] = "bilstm"
    """The word encoder."""
    vectors: str | None = None
    """A name from `vectors`. Without one, embeddings are learned."""
    extra_words: NonNegativeInt = 0
    """Also keep this many of the commonest pretrained words, for predicting on new text."""
    embedding_size: PositiveInt = 300
    """Width of learned embeddings. Pretrained ones keep their own."""
    freeze_embeddings: bool = False
    """Leave pretrained vectors as they are."""
    vector_scale: PositiveFloat | None = None
    """Rescale pretrained vectors to entries of this root mean square. Large ones saturate the
    BiLSTM: those of `zh_core_web_md` have 2.3, and those of `en_core_web_lg` 0.4."""
    bottleneck: PositiveInt | None = None
    """Map a unit's word and character vectors to this width before the BiLSTM, to save time."""
    hidden_size: PositiveInt = 100
    """Size of one direction of the BiLSTM."""
    word_dropout: Rate = 0.04
    """Share of words that training replaces by the unknown word."""
    feature_size: PositiveInt = 30
    """Relations: width of the POS and NER embeddings."""
    transformer: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A Hugging Face encoder's name or folder."""
    transformer_revision: str = "main"
    """Its branch, tag or commit."""
    projection_size: PositiveInt = 192
    """Width to which the transformer's layer mix is mapped."""

    gcn_layers: PositiveInt = 2
    """DepGCN layers."""
    edge_dropout: Rate = 0.2
    """Share of DepGCN's edges dropped in training."""
    sample_heads: bool = False
    """DepGCN-In: sample each head in training instead of using soft weights."""
    window: Annotated[int, Field(ge=2)] = 1000
    """DepGCN-In is exact up to this many units, and works in windows beyond."""
    node_size: PositiveInt = 256
    """Width of a constituent's vector."""
    tag_size: NonNegativeInt = 64
    """Width of the constituent tag embedding; 0 leaves tags out."""
    tree_layers: PositiveInt = 3
    """Layers of HTNN and its graph baselines."""
    compose: Literal["paper", "layernorm"] = "layernorm"
    """HTNN's cell: the paper's equations, or the form in its authors' code."""
    aggregate: Literal["attention", "mean", "attention-composed"] = "attention"
    """How HTNN joins a node's states; the last leaves out the previous layer's."""
    train_on_tiles: bool = False
    """Probes: also train on and score non-constituent spans, through the nodes that tile them."""
    head_size: PositiveInt = 256
    """Hidden size of the MLP, probe and biaffine heads."""

    delta: OneOrMore[PositiveFloat] = Field(default=[1.0], min_length=1)
    """The SCH margin. Several values are a sweep, decided on dev."""
    optimizer: Literal["adam", "sgd", "adadelta"] = "adam"
    """The optimiser."""
    lr: PositiveFloat = 0.002
    """Learning rate."""
    lr_decay: Annotated[float, Field(gt=0, le=1)] = 1.0
    """Factor on the learning rate when the dev score stalls."""
    decay_patience: PositiveInt = 1
    """Stalled epochs in a row before each decay."""
    decay_from: PositiveInt = 1
    """First epoch that can count as stalled."""
    decay_against: Literal["best", "previous"] = "best"
    """The dev score that an epoch must beat not to stall."""
    epochs: PositiveInt = 20
    """Most epochs."""
    patience: PositiveInt | None = None
    """Stop after this many epochs without a new best dev score."""
    batch_size: PositiveInt = 50
    """Most examples in a batch."""
    batch_tokens: PositiveInt = 6000
    """Most units in a batch. A longer example gets a batch of its own."""
    dropout: Rate = 0.5
    """Dropout rate."""
    clip: PositiveFloat = 5.0
    """Largest gradient norm."""
    pooled_l2: NonNegativeFloat = 0.0
    """Relations: C-GCN's penalty on the pooled sentence vector."""
    bfloat16: bool = False
    """Where the processor has instructions for it, multiply in bfloat16, as training on a GPU
    always does. This covers the frozen transformer too."""
    keep_best: PositiveInt = 5
    """Checkpoints kept and averaged."""
    averaging: Averaging = "weights"
    """Which of the three scores the tables lead with. All three are always computed."""


_WORD_ENCODERS = {
    "bilstm": ("vectors", "extra_words", "embedding_size", "freeze_embeddings", "vector_scale",
               "bottleneck", "hidden_size", "word_dropout"),
    "transformer": ("transformer", "transformer_revision", "projection_size"),
}  # fmt: skip
_TRAINING = (
    "limit", "parser", "units", "words", "optimizer", "lr", "lr_decay", "decay_patience",
    "decay_from", "decay_against", "epochs", "patience", "batch_size", "batch_tokens", "dropout",
    "clip", "bfloat16", "keep_best",
)  # fmt: skip


class Run(Schema):
    """One training: what was asked for, with every setting it does not use at its default."""

    task: str
    model: str
    loss: str
    seed: int
    settings: RunSettings

    @classmethod
    def of(cls, task: str, model: str, loss: str, seed: int, settings: RunSettings) -> "Run":
        used = {key: getattr(settings, key) for key in _used_keys(task, model, loss, settings)}
        return cls(task=task, model=model, loss=loss, seed=seed, settings=RunSettings(**used))

    @property
    def name(self) -> str:
        return self.model if self.loss == "ce" else f"{self.model}+{self.loss}"

    @property
    def delta(self) -> float:
        return self.settings.delta[0]

    def described(self) -> dict[str, Any]:
        """Every setting that the run depends on, flat, as records and MLflow show them."""
        keys = _used_keys(self.task, self.model, self.loss, self.settings)
        values = {key: getattr(self.settings, key) for key in sorted(keys)}
        margin = {"delta": self.delta} if self.loss == "sch" else {}
        return {"model": self.model, "loss": self.loss, "seed": self.seed} | values | margin


def _used_keys(task: str, model: str, loss: str, settings: RunSettings) -> set[str]:
    structure = MODELS[model].structure
    keys = {*_TRAINING, *_WORD_ENCODERS[settings.words], *MODELS[model].options} - {"tag_count"}
    if loss == "sch":
        keys.add("delta")
    if task == "relation":
        keys |= {"entities", "feature_size", "pooled_l2"}
    if TASKS[task].head not in ("linear", "pair"):  # these have no hidden layer
        keys.add("head_size")
    if structure in ("dependencies", "constituents"):
        keys.add("trees")
    if structure == "constituents" or TASKS[task].finds_spans:
        keys.add("binarize")
    if structure == "constituents" and TASKS[task].head == "probe":
        keys.add("train_on_tiles")
    return keys

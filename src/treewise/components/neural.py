"""The neural learner: a word encoder, an encoder and a head, trained under a loss."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from treewise.common.schema import Schema
from treewise.components.kinds import Component

Rate = Annotated[float, Field(ge=0, lt=1)]


class Regularised(Schema):
    dropout: Rate = 0.4
    """Dropout rate. It defaults to 0.1 for pairs, and to 0.2 under the metric `span-f1`."""


class Optimised(Schema):
    optimizer: Literal["adam", "sgd", "adadelta"] = "adam"
    """The optimiser."""


class Neural(Component, Regularised, Optimised):
    kind = "learner"
    name = title = "neural"

    words: str = "bilstm"
    """The word encoder: `bilstm`, or `transformer` for a frozen one."""
    finetune: bool = False
    """Take the words from `transformer`, and train it too. This sets `words` to `finetuned`."""
    feature_size: PositiveInt = 30
    """Width of the embeddings of a relation's POS and NER tags, and of `overlap`'s."""
    hidden_layer: bool = False
    """Relations: give the head a hidden layer, as C-GCN does. It is on by default."""
    head_size: PositiveInt = 128
    """Hidden size of the MLP, probe and biaffine heads. It defaults to 256 for relations."""
    train_on_tiles: bool = True
    """Probes: also train on and score non-constituent spans, through the nodes that tile them."""
    one_label: bool = False
    """Probes: give each span exactly one label, by a softmax. Any metric but `span-f1` sets it."""
    lr: PositiveFloat = 0.004
    """Learning rate."""
    warmup: Rate = 0.0
    """Share of `epochs` over which the learning rates rise from zero."""
    linear_decay: bool = False
    """After the warm-up, the learning rates fall evenly to zero at the end of `epochs`."""
    lr_decay: Annotated[float, Field(gt=0, le=1)] = 0.5
    """Factor on the learning rate when the dev score stalls."""
    decay_patience: PositiveInt = 2
    """Stalled epochs in a row before each decay. A small training set gets more."""
    decay_from: PositiveInt = 1
    """First epoch that can count as stalled."""
    decay_against: Literal["best", "previous"] = "best"
    """The dev score that an epoch must beat not to stall."""
    epochs: PositiveInt = 60
    """Most epochs. A small training set gets more."""
    patience: PositiveInt | None = 5
    """Stop after this many epochs without a new best dev score. A small training set gets more.
    If `epochs` is set, the default is to train for all of them."""
    batch_size: PositiveInt = 32
    """Most examples in a batch. A small training set gets smaller batches."""
    batch_tokens: PositiveInt = 6000
    """Most units in a batch (word pieces, under `finetune`). A longer example is a batch alone."""
    majority_share: Annotated[float, Field(gt=0, le=1)] = 1.0
    """Each epoch draws this share of the examples that have the commonest label, to save time."""
    accumulation: PositiveInt = 1
    """Batches whose gradients make one update."""
    clip: PositiveFloat = 5.0
    """Largest gradient norm."""
    pooled_l2: NonNegativeFloat = 0.0
    """Relations: C-GCN's penalty on the pooled sentence vector."""
    bfloat16: bool = False
    """Where the processor has instructions for it, multiply in bfloat16, as training on a GPU
    always does. This covers transformers too."""
    keep_best: PositiveInt = 5
    """Checkpoints kept and averaged. With under 17 `epochs`, the default is a quarter of them."""

"""The analysis of one run: the arcs that it reads, and what a random tree costs it."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from treewise.analysis.arcs import arc_tables
from treewise.analysis.record import RunAnalysis
from treewise.analysis.saliency import arc_saliency
from treewise.features.encoded import Encoded
from treewise.training.decisions import Split
from treewise.training.stored import StoredModel

log = logging.getLogger(__name__)


def analyse(model: StoredModel, name: str, split: Split) -> RunAnalysis:
    if has_paths := model.run.task == "relation" and model.run.kind.has_saliency:
        arcs = [texts[0] for texts in arc_saliency(model, split)]
        measures, words = arc_tables(split.examples, arcs)
    else:
        measures, words = arc_tables([], [])
    examples = _predictions(model, split).join(measures)
    if model.run.kind.structure == "induced":
        examples["path_share"] = examples["random_tree_drop"] = np.nan  # it reads no parse
    else:
        examples["uas"] = np.nan
        shuffled = _predictions(model, _with_random_trees(split))
        examples["random_tree_drop"] = examples["gold_probability"] - shuffled["gold_probability"]
    if has_paths:
        _log_counts(name, examples)
    return RunAnalysis(name, examples, words)


def _log_counts(split: str, examples: pd.DataFrame) -> None:
    unparsed = examples["arcs"].isna().sum()
    log.info(
        "%d %s examples; %d have their entities in different sentences, and %d have no parse",
        *(len(examples), split, examples["path_length"].isna().sum() - unparsed, unparsed),
    )


def _predictions(model: StoredModel, split: Split) -> pd.DataFrame:
    posteriors = model.infer(split)
    table = split.decide(posteriors, model.run)[["example", "part", "gold", "predicted"]]
    gold = table["gold"].map(model.vocabulary.label_id).to_numpy()
    at_gold = posteriors.structured[np.arange(len(gold)), gold].astype(float)
    return table.assign(gold_probability=np.where(gold >= 0, at_gold, np.nan))


def _with_random_trees(split: Split) -> Split:
    batcher = split.batcher
    settings = batcher.settings.model_copy(update={"trees": "random", "corruption": 0.0})
    encoded = Encoded.of(split.examples, settings, batcher.vocabulary)
    return Split(split.examples, replace(batcher, encoded=encoded, settings=settings))

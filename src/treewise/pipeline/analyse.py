"""The job that analyses one run: the arcs that it reads, and what a random tree costs it."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from treewise.analysis.arcs import arc_tables
from treewise.analysis.record import RunAnalysis, analysed_split
from treewise.analysis.saliency import arc_saliency
from treewise.config.models import MODELS
from treewise.features.encoded import Encoded
from treewise.features.store import Features
from treewise.pipeline.jobs import AnalyseJob
from treewise.pipeline.train import batcher_of, states_of
from treewise.training.decisions import Split
from treewise.training.inference import infer
from treewise.training.stored import StoredModel

log = logging.getLogger(__name__)


def analyse(job: AnalyseJob) -> None:
    torch.set_num_threads(1)  # the bits of a result must not depend on the cores at hand
    model, features = StoredModel.load(Path(job.run, "model")), Features.load(Path(job.features))
    name = analysed_split(features.splits)
    states = states_of(job.states)
    split = Split(features.examples(name), batcher_of(features, name, states))
    structure = MODELS[model.run.model].structure
    if has_paths := model.run.task == "relation" and structure != "constituents":
        arcs = [texts[0] for texts in arc_saliency(model, split)]
        measures, words = arc_tables(split.examples, arcs)
    else:
        measures, words = arc_tables([], [])
    examples = _predictions(model, split).join(measures)
    if structure == "induced":
        examples["path_share"] = examples["random_tree_drop"] = np.nan  # it reads no parse
    else:
        examples["uas"] = np.nan
        shuffled = _predictions(model, _with_random_trees(split))
        examples["random_tree_drop"] = examples["gold_probability"] - shuffled["gold_probability"]
    RunAnalysis(name, examples, words).save(job.folder)
    if has_paths:
        _log_counts(name, examples)


def _log_counts(split: str, examples: pd.DataFrame) -> None:
    unparsed = examples["arcs"].isna().sum()
    log.info(
        "%d %s examples; %d have their entities in different sentences, and %d have no parse",
        *(len(examples), split, examples["path_length"].isna().sum() - unparsed, unparsed),
    )


def _predictions(model: StoredModel, split: Split) -> pd.DataFrame:
    posteriors = infer(model.network, split.batcher, model.run)
    table = split.decide(posteriors, model.run)[["example", "part", "gold", "predicted"]]
    gold = table["gold"].map(model.vocabulary.label_id).to_numpy()
    at_gold = posteriors.structured[np.arange(len(gold)), gold].astype(float)
    return table.assign(gold_probability=np.where(gold >= 0, at_gold, np.nan))


def _with_random_trees(split: Split) -> Split:
    batcher = split.batcher
    settings = batcher.settings.model_copy(update={"trees": "random"})
    encoded = Encoded.of(split.examples, settings, batcher.vocabulary)
    return Split(split.examples, replace(batcher, encoded=encoded, settings=settings))

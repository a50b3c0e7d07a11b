"""Class weights and the threshold, on a synthetic file whose rare class never has a majority."""

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import f1_score
from sklearn.utils.class_weight import compute_class_weight
from support.training import TINY, folders, train_control
from torch.nn import functional as F

import treewise
from treewise.features.store import Features
from treewise.testing.batches import Text, build_batch, build_model, loss_named
from treewise.training.record import RunRecord, read_decisions
from treewise.training.skew import class_weights, epoch_sample
from treewise.training.stored import load_model


def rows(count):
    """`odd` texts are positive three times in ten, and `even` ones never. Files of different sizes
    differ in a word, so that none repeats another."""
    texts = [f"it was {'odd' if n % 4 == 0 else 'even'} today {count}" for n in range(count)]
    return pd.DataFrame({"text": texts, "label": [int(n % 40 in (0, 4, 8)) for n in range(count)]})


def trained(folder, model, **settings):
    tiny = {key: TINY[key] for key in ("embedding_size", "hidden_size", "head_size", "lr")}
    return treewise.train(
        rows(400),
        dev=rows(80),
        test=rows(40),
        task="document",
        metric="positive-f1",
        model=model,
        lang="en",
        parser="spacy:en_core_web_sm",
        vectors="none",
        tracking_uri=None,
        out=folder,
        settings={"class_weights": 0.0, "threshold": False, "epochs": 4, **tiny, **settings},
    )


@pytest.mark.parametrize("remedy", [{}, {"class_weights": 1.0}, {"threshold": True}])
def test_either_remedy_finds_the_rare_class_in_training_and_in_predicting(tmp_path, remedy):
    model, test = trained(tmp_path, "bilstm", **remedy), rows(40)
    found = [int(answer["label"]) for answer in model.predict(test["text"])]
    best = f1_score(test["label"], test["text"].str.contains("odd"))
    assert f1_score(test["label"], found) == (best if remedy else 0)
    assert model.scores["test"]["f1"] == pytest.approx(100 * best if remedy else 0)


@pytest.mark.parametrize("run", ["linear", "depgcn-ex"])
def test_the_threshold_is_the_best_on_dev_for_any_learner(tmp_path, run):
    (folder,) = folders(train_control(tmp_path, "document", [run], threshold=True, epochs=1))
    (features,) = tmp_path.glob("results/data/*/features/*")
    model, stored = treewise.load(folder), load_model(folder / "model")
    fallback, threshold = model.labels[stored.threshold.fallback], stored.threshold.value

    def hits(split, value):
        examples = Features.load(features).examples(split)
        for example, answer in zip(examples, model.stream(examples), strict=True):
            chances = answer["probabilities"]
            own = chances.pop(fallback)
            rival = max(chances, key=chances.get)
            label = rival if chances[rival] / (chances[rival] + own) > value else fallback
            yield label == example.instances[0].label

    assert sum(hits("dev", threshold)) >= max(sum(hits("dev", t)) for t in (0.3, 0.45, 0.5, 0.6))
    record = RunRecord.load(folder)
    expected = 100 * np.mean([*hits("test", threshold)])
    assert record.scores["weights"]["test"]["accuracy"] == pytest.approx(expected)
    assert f"Decision threshold, chosen on dev: {threshold:g}." in record.notes


def test_full_weights_are_scikit_learns_balanced_ones(tmp_path):
    (folder,) = folders(train_control(tmp_path, "role", ["linear"], size=50, class_weights=1.0))
    (features,) = map(Features.load, tmp_path.glob("results/data/*/features/*"))
    labels = [instance.label for e in features.examples("train") for instance in e.instances]
    expected = compute_class_weight("balanced", classes=np.unique(labels), y=labels)
    found = class_weights(load_model(folder / "model").run, features.batcher("train"))
    assert np.ptp(expected) > 0
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_the_weighted_loss_is_torchs():
    model, batch = build_model("depgcn-ex", "linear").eval(), build_batch([Text(5), Text(7, 1)])
    weights = torch.tensor([0.5, 2.0, 1.0, 3.0])
    expected = F.cross_entropy(model(batch).structured, batch.targets, weights, reduction="none")
    torch.testing.assert_close(model.loss(batch, loss_named("ce"), 0, weights), expected.mean())


def test_each_epoch_draws_other_examples_of_the_commonest_class_and_keeps_the_rest(tmp_path):
    model = trained(tmp_path, "bilstm", majority_share=0.1, epochs=1).model
    (features,) = map(Features.load, tmp_path.glob("work/results/data/*/features/*"))
    train, labels = features.batcher("train"), rows(400)["label"].to_numpy()
    first, second = (epoch_sample(model.run, train, np.random.default_rng(n)) for n in (1, 2))
    assert np.bincount(labels[np.unique(first)]).tolist() == [37, 30]
    assert set(first) != set(second)


@pytest.mark.parametrize(("metric", "expected"), [(None, True), ("accuracy", False)])
def test_a_users_skewed_file_gets_both_unless_it_is_scored_by_accuracy(tmp_path, metric, expected):
    options = {"task": "document", "model": "linear", "lang": "en", "tracking_uri": None}
    treewise.train(rows(80), dev=rows(40), metric=metric, out=tmp_path, **options)
    settings = RunRecord.load(tmp_path).settings
    assert (settings["class_weights"] > 0) == settings["threshold"] == expected


def test_one_label_gives_every_span_exactly_one(tmp_path):
    barely = {"epochs": 1, "lr": 1e-6, "size": 48}
    (folder,) = folders(train_control(tmp_path, "entity", ["pooling"], one_label=True, **barely))
    decided = read_decisions(folder, "test", "weights")
    counts = (decided["predicted"] != "").groupby([decided["example"], decided["spans"]]).sum()
    assert set(counts) == {1}

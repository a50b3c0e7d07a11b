import math

import numpy as np
import pandas as pd
import pytest
from support.experiments import Experiment

from treewise.analysis.jackknife import Scored, contrast
from treewise.analysis.power import detectable_gain
from treewise.analysis.samples import Sample


def forecast(folder, labels, **settings):
    experiment = Experiment(folder)
    texts = np.random.default_rng(0).integers(2**60, size=len(labels))
    test = [(f"{text:x}", label) for text, label in zip(texts, labels, strict=True)]
    rows = {"train": [("some", "a")], "dev": [("more", "a")], "test": test}
    experiment.dataset("own", "document", rows=rows, **settings)
    return detectable_gain(Sample(experiment.datasets["own"], "test"))


@pytest.mark.parametrize("metric", ["accuracy", "macro-f1", "matthews"])
def test_the_forecast_is_what_the_test_says_of_models_that_differ_on_a_tenth(tmp_path, metric):
    gold = np.array(["a", "b"] * 500)
    ids, flipped = [*map(str, range(1000))], np.roll(gold, 1)
    sides = []
    for part in (0, 1):  # each is wrong on a twentieth of its own
        predicted = np.where(np.arange(1000) // 50 == part, flipped, gold)
        table = pd.DataFrame({"example": ids, "gold": gold, "predicted": predicted})
        sides.append(Scored.of(metric, [table], {id: int(id) for id in ids}))
    measured = contrast((1, sides[0]), (-1, sides[1])).detectable
    assert forecast(tmp_path, gold.tolist(), metric=metric) == pytest.approx(measured, rel=0.05)


def test_a_few_groups_detect_nothing(tmp_path):
    assert forecast(tmp_path, ["a", "b"] * 50, group_size=25) == math.inf

from pathlib import Path

import pytest
from support.training import train_control

from treewise.analysis.record import RunAnalysis
from treewise.features.store import Features
from treewise.training.inference import infer
from treewise.training.stored import load_model


@pytest.mark.parametrize(
    ("task", "name"),
    [("relation", "depgcn-ex+sch"), ("pair", "depgcn-ex+sch"), ("relation", "htnn+sch")],
)
def test_the_drop_is_against_the_random_tree_controls_features(tmp_path, task, name):
    variants = {"random-trees": {"runs": [name], "settings": {"trees": "random"}}}
    settings = {"size": 48, "epochs": 1, "tag_size": 0}  # the two features number tags differently
    run, _ = train_control(tmp_path, task, [name], analyse=True, variants=variants, **settings).runs
    model, at_gold = load_model(Path(run.folder, "model")), {}
    for folder in tmp_path.glob("results/data/*/features/*"):
        features = Features.load(folder)
        gold = [model.vocabulary.label_id(e.instances[0].label) for e in features.examples("test")]
        posteriors = infer(model.network, features.batcher("test"), model.run).structured
        at_gold[features.settings.trees == "random"] = posteriors[range(len(gold)), gold]
    drops = RunAnalysis.load(Path(run.analysis)).examples["random_tree_drop"]
    assert drops.abs().max() > 1e-4
    assert [*drops] == pytest.approx(at_gold[False] - at_gold[True], abs=1e-6)

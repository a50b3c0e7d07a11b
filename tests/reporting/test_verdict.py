import json

import numpy as np
import pytest
from support.experiments import Experiment

from treewise.analysis.comparisons import Study
from treewise.analysis.significance import Estimate
from treewise.reporting.figures.answers import answers
from treewise.reporting.verdict import sentences, shown, verdict_json


def experiment_in(folder, task="document", size=600, **settings):
    experiment = Experiment(folder, size)
    experiment.dataset("own", task, **settings)
    return experiment


def verdicts(experiment):
    return json.loads(verdict_json(Study(experiment.selection())))


@pytest.mark.parametrize(
    ("skills", "seeds", "answer", "said"),
    [
        ((0.9, 0.5, 0.5), 3, "helps", "Syntax helps."),
        ((0.5, 0.9, 0.5), 3, "hurts", "Syntax hurts"),
        ((1.0, 1.0, 1.0), 3, "no-meaningful-effect", "less than 1 point"),
        ((1.0, 0.5, 1.0), 3, "no-meaningful-effect", "edges help, but"),
        ((0.9, 0.5, 0.9), 3, "undecided", "may be none"),
        ((0.9, 0.5, 0.5), 2, "undecided", "needs 3 seeds"),
        ((0.9, 0.5, 0.5), 1, "undecided", "leaves out how much seeds differ"),
    ],
)
def test_the_answer_follows_the_runs(tmp_path, skills, seeds, answer, said):
    experiment = experiment_in(tmp_path)
    experiment.arms("own", "depgcn-ex", *skills, seeds)
    (found,) = verdicts(experiment)
    assert (found["answer"], found["seeds"], found["primary"]) == (answer, seeds, True)
    assert found["would_settle"] is None
    assert said in " ".join(found["sentences"])
    for name, skill in zip(("against_flat", "against_control"), skills[1:], strict=True):
        assert found[name]["low"] < 100 * (skills[0] - skill) < found[name]["high"]


def test_without_arms_it_says_how_to_get_them(tmp_path):
    experiment = experiment_in(tmp_path)
    experiment.system("own", "bilstm", "ce", 0.5)
    experiment.system("own", "depgcn-ex", "ce", 0.9)
    experiment.system("own", "depgcn-ex", "ce", 0.5, variant="random-trees")
    (found,) = verdicts(experiment)
    assert (found["answer"], found["against_flat"], found["detectable"]) == (
        "undecided",
        None,
        None,
    )
    assert "`treatment: depgcn-ex`" in found["sentences"][0]


@pytest.mark.parametrize(("declared", "primary"), [(None, "depgcn-ex"), ("htnn", "htnn")])
def test_the_primary_answer_is_declared_or_first_and_never_the_best(tmp_path, declared, primary):
    experiment = experiment_in(tmp_path, treatment=declared)
    experiment.arms("own", "htnn", 0.9, 0.5, 0.5)
    experiment.arms("own", "depgcn-ex", 0.5, 0.5, 0.5)
    corrupted = {"variant": "corruption=0.5", "settings": {"corruption": 0.5}}
    experiment.system("own", "depgcn-ex", "ce", 1.0, **corrupted)
    found = verdicts(experiment)
    assert len(found) == 2
    assert [one["model"] for one in found if one["primary"]] == [primary]


def test_adding_a_model_changes_no_declared_contrast(tmp_path):
    experiment = experiment_in(tmp_path, "srl")
    experiment.arms("own", "gcn", 0.8, 0.7, 0.75)

    def declared():
        found = Study(experiment.selection()).comparisons
        return verdicts(experiment), [(c.kind, c.gain, c.p_corrected) for c in found if c.declared]

    before = declared()
    for model in ("pooling", "htnn"):
        experiment.system("own", model, "ce", 0.7)
    assert declared() == before
    assert [kind for kind, *_ in before[1]] == ["none-trees", "local-trees"]


def test_a_control_belongs_to_the_variant_that_it_names_whatever_their_settings(tmp_path):
    experiment = experiment_in(tmp_path, size=30)
    for variant in ("default", "same"):
        experiment.system("own", "depgcn-ex", "ce", 0.9, variant=variant)
    for variant in ("none-trees", "local-trees"):
        experiment.system("own", "depgcn-ex", "ce", 0.5, variant=variant, control_of="same")
    (found,) = verdicts(experiment)
    assert found["variant"] == "same"
    assert found["against_control"]["gain"] > 0


def test_groups_are_left_out_as_wholes(tmp_path):
    experiment = experiment_in(tmp_path, group_size=20)
    experiment.arms("own", "depgcn-ex", 0.9, 0.5, 0.5)
    study = Study(experiment.selection())
    (answer,) = study.answers
    assert "600 examples in 30 groups" in " ".join(sentences(study, answer))


NOISE = np.random.default_rng(0).normal(0, 2, 20)


@pytest.mark.parametrize(
    ("curve", "patience", "rising"),
    [
        (np.linspace(50, 80, 20) + NOISE, None, True),
        ([50, 60, 70], None, True),
        ([50], None, True),
        (np.minimum(np.linspace(50, 150, 20), 70) + NOISE, None, False),
        ([*np.linspace(50, 80, 18), 79, 79], 2, False),
        ([50, 80, 100], None, False),
    ],
)
def test_a_rising_curve_is_told_from_a_noisy_plateau(tmp_path, curve, patience, rising):
    experiment = experiment_in(tmp_path, size=30)
    options = {"curve": [*map(float, curve)], "settings": {"patience": patience}}
    experiment.arms("own", "depgcn-ex", 1.0, 0.0, 0.0, **options)
    assert ("still rising" in verdicts(experiment)[0]["sentences"][0]) == rising


@pytest.mark.parametrize(
    ("ours", "floor", "warned"), [(0.7, 0.9, True), (0.9, 0.7, False), (1.0, 1.0, False)]
)
def test_a_treatment_under_the_floor_is_said_first(tmp_path, ours, floor, warned):
    experiment = experiment_in(tmp_path)
    experiment.arms("own", "depgcn-ex", ours, 0.5, 0.5)
    experiment.system("own", "majority", "ce", 0.3, seeds=1)
    experiment.system("own", "linear", "ce", floor, seeds=1)
    (found,) = verdicts(experiment)
    assert ("does not beat the floor" in found["sentences"][0]) == warned
    assert found["against_floor"]["gain"] == pytest.approx(100 * (ours - floor), abs=5)


def test_signs_that_disagree_are_said_first(tmp_path):
    experiment = experiment_in(tmp_path)
    experiment.system("own", "depgcn-ex", "ce", 0.9, dev_skill=0.3)
    for variant in ("none-trees", "local-trees"):
        experiment.system("own", "depgcn-ex", "ce", 0.5, variant=variant)
    for run in experiment.runs[:3]:
        record = json.loads((path := tmp_path / run.folder / "run.json").read_text())
        record["scores"]["best"]["test"]["accuracy"] = 10.0
        path.write_text(json.dumps(record))
    first, second, third, *_ = verdicts(experiment)[0]["sentences"]
    assert "dev and test disagree" in first
    assert "averagings disagree" in second
    assert third == "Syntax helps."


def test_tags_and_candidates_are_reported_apart(tmp_path):
    experiment = experiment_in(tmp_path, "srl", treatment="htnn")
    experiment.arms("own", "htnn", 1.0, 1.0, 1.0)
    bare = {"variant": "none-trees,no-tags", "settings": {"tag_size": 0}}
    experiment.system("own", "htnn", "ce", 0.5, **bare)
    folder = experiment.report()
    (found,) = json.loads((folder / "verdict.json").read_text())
    assert found["answer"] == "no-meaningful-effect"
    assert found["tags"]["low"] > 30
    said = " ".join((folder / "verdict.txt").read_text().split())
    assert "That is syntax too" in said
    assert "without them, HTNN scores 100.0" in said
    assert "no-meaningful-effect" in (folder / "answers.md").read_text()
    assert "local-trees" not in (folder / "comparisons.md").read_text()


@pytest.mark.parametrize("name", ["answers.md", "verdict.txt"])
def test_a_secondary_answer_has_its_own_cautions(tmp_path, name):
    experiment = experiment_in(tmp_path)
    experiment.arms("own", "depgcn-ex", 0.99, 0.5, 0.5)
    experiment.arms("own", "htnn", 0.7, 0.3, 0.7)
    experiment.system("own", "linear", "ce", 0.85)
    folder = experiment.report()
    said = " ".join((folder / name).read_text().split())
    of_primary, of_secondary = said.split("own, also HTNN: ")
    assert "does not beat the floor" in of_secondary
    assert "does not beat the floor" not in of_primary


def test_the_figure_of_answers_has_both_gains_of_each_dataset_that_has_them(tmp_path):
    experiment = experiment_in(tmp_path)
    experiment.dataset("bare")
    experiment.arms("own", "depgcn-ex", 0.9, 0.5, 0.7)
    experiment.system("bare", "depgcn-ex", "ce", 0.9)
    plot = answers(Study(experiment.selection()))
    (axes,) = plot.figure.axes
    assert [label.get_text() for label in axes.child_axes[0].get_yticklabels()] == ["helps"]
    drawn = [line.get_xdata()[0] for line in axes.lines if line.get_marker() != "None"]
    assert drawn == [*plot.numbers["gain"]] == pytest.approx([40, 20], abs=5)
    assert "bare" in plot.notes[-1].lower()


def test_an_interval_that_only_just_covers_zero_is_not_shown_above_it():
    gain = Estimate(1.958, error=1.0, freedom=np.inf, seeds=5, examples=1000)
    assert shown(gain) == "+1.96 (-0.00 to +3.92)"

import pytest
from support.experiments import Experiment

from treewise.reporting.verdict import verdict


def said(experiment):
    return " ".join(verdict(experiment.selection()).split())


@pytest.mark.parametrize(
    ("parsed", "random", "seeds", "expected"),
    [
        (0.9, 0.5, 3, "own: syntax helps"),
        (0.9, 0.9, 3, "may not come from syntax"),
        (0.9, None, 3, "no run with random trees"),
        (0.5, 0.5, 3, "no clear effect of syntax"),
        (0.1, 0.5, 3, "syntax hurts"),
        (0.9, 0.5, 2, "no verdict on syntax, which needs 3 seeds"),
        (0.9, 0.5, 1, "seed variance is not covered"),
    ],
)
def test_the_conclusion_follows_the_runs(tmp_path, parsed, random, seeds, expected):
    experiment = Experiment(tmp_path, size=600)
    experiment.dataset("own")
    experiment.system("own", "bilstm", "ce", 0.5, seeds)
    experiment.system("own", "depgcn-ex", "ce", parsed, seeds)
    if random:
        experiment.system("own", "depgcn-ex", "ce", random, seeds, variant="random-trees")
    assert expected in said(experiment)


def test_too_few_seeds_with_random_trees_are_not_held_against_syntax(tmp_path):
    experiment = Experiment(tmp_path, size=600)
    experiment.dataset("own")
    experiment.system("own", "bilstm", "ce", 0.5)
    experiment.system("own", "depgcn-ex", "ce", 0.9)
    experiment.system("own", "depgcn-ex", "ce", 0.5, seeds=1, variant="random-trees")
    assert "random trees need 3 seeds" in said(experiment)


def test_a_gain_that_only_the_correction_hides_is_not_called_no_effect(tmp_path):
    experiment = Experiment(tmp_path)
    experiment.dataset("own")
    experiment.system("own", "bilstm", "ce", 0.5)
    for model in ("depgcn-in", "gcn", "gat", "htnn"):
        experiment.system("own", model, "ce", 0.5)
    experiment.system("own", "depgcn-ex", "ce", 0.62, dev_skill=1.0)
    assert "looks better, but not clearly" in said(experiment)


def test_the_model_is_chosen_on_dev_among_those_that_read_parses(tmp_path):
    experiment = Experiment(tmp_path)
    experiment.dataset("own")
    experiment.system("own", "bilstm", "ce", 0.5)
    experiment.system("own", "depgcn-in", "ce", 1.0)
    assert "no verdict on syntax" in said(experiment)
    experiment.system("own", "depgcn-ex", "ce", 0.9, dev_skill=0.5)
    experiment.system("own", "htnn", "ce", 0.5, dev_skill=0.9)
    assert "Structure against none: HTNN scores" in said(experiment)


@pytest.mark.parametrize("task", ["coref", "document"])
def test_a_loss_that_comes_from_spans_without_a_node_is_explained(tmp_path, task):
    experiment = Experiment(tmp_path)
    experiment.dataset("own", task)
    experiment.system("own", "pooling" if task == "coref" else "bilstm", "ce", 1.0)
    experiment.system("own", "htnn", "ce", 1.0)
    explained = "misses for HTNN. Without them, it scores 100.0 and Pooling 100.0."
    assert (explained in said(experiment)) == (task == "coref")

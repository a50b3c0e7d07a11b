"""The curve over the trees' quality, on the page and as a figure, from made-up decisions."""

import re

import pytest
from sklearn.metrics import f1_score
from support.experiments import Experiment

from treewise.analysis.comparisons import Study
from treewise.reporting.figures.tree_quality import tree_quality
from treewise.reporting.page import write_page
from treewise.reporting.tables.scores import scores_table

VARIANTS = {
    "noisy": (0.7, {"corruption": 0.5}, {"attachment": 55.0}),
    "real": (0.8, {"parser": "spacy"}, {"agreement": 80.0}),
    "unscored": (0.8, {"parser": "stanza"}, {}),
}


def study_in(folder, parser="given"):
    made, base = Experiment(folder, 90), {"parser": parser}
    made.dataset("own", treatment="depgcn-ex")
    made.arms("own", "depgcn-ex", 0.9, 0.5, 0.5, settings=base)
    made.system("own", "htnn", "ce", 0.9, settings=base)
    for variant, (skill, settings, scores) in VARIANTS.items():
        made.system(
            "own", "depgcn-ex", "ce", skill, variant=variant, settings=base | settings, **scores
        )
    return Study(made.selection())


def drawn(study):
    return tree_quality(study, study.systems).numbers.set_index("trees")


def test_a_parser_stands_on_the_curve_where_it_agrees_with_the_corpus(tmp_path):
    study = study_in(tmp_path)
    points = drawn(study)
    assert points["kept"].to_dict() == {"As parsed": 100, "50% redrawn": 55, "spacy": 80}
    assert set(points["system"]) == {"DepGCN-Ex"}
    (real,) = (system for system in study.systems if system.variant == "real")
    scores = [f1_score(t["gold"], t["predicted"], average="macro") for t in real.decisions("test")]
    assert points["score"]["spacy"] == pytest.approx(100 * sum(scores) / 3, abs=1e-4)
    assert "against the corpus's own: spacy." in tree_quality(study, study.systems).notes[-1]


def test_a_parser_is_not_set_on_a_curve_that_is_measured_against_another_parser(tmp_path):
    assert [*drawn(study_in(tmp_path, "corenlp")).index] == ["As parsed", "50% redrawn"]


def test_the_page_and_the_table_say_how_much_of_the_trees_is_kept(tmp_path):
    study = study_in(tmp_path)
    write_page(study, tmp_path / "index.html")
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert re.findall(r"(\d+)% of heads kept", page) == ["100", "80", "55"]
    rows = {row["Model"]: row for row in scores_table(study).rows if row["Trees kept"]}
    kept = {title: row["Trees kept"].value for title, row in rows.items()}
    assert kept == {"DepGCN-Ex (noisy)": 55, "DepGCN-Ex (real)": 80}
    (compared,) = (one for one in study.comparisons if one.kind == "corrupted-trees")
    low, high = compared.gain.interval
    assert rows["DepGCN-Ex (noisy)"]["Change"].interval == pytest.approx((-high, -low))

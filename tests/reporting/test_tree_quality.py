"""The curve over the trees' quality, on the page and as a figure, from made-up decisions."""

import re

import pandas as pd
import pytest
from sklearn.metrics import f1_score
from support.experiments import Experiment

from treewise.analysis.comparisons import Study
from treewise.reporting.figures.gallery import write_gallery
from treewise.reporting.page import write_page
from treewise.reporting.tables import write_tables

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


def drawn(study, folder):
    write_gallery(study, folder / "figures", ["tree-quality"])
    return pd.read_csv(folder / "figures/tree-quality--own.csv").set_index("trees")


def test_a_parser_stands_on_the_curve_where_it_agrees_with_the_corpus(tmp_path):
    study = study_in(tmp_path)
    points = drawn(study, tmp_path)
    assert points["kept"].to_dict() == {"As parsed": 100, "50% redrawn": 55, "spacy": 80}
    assert set(points["system"]) == {"DepGCN-Ex"}
    (real,) = (system for system in study.systems if system.variant == "real")
    scores = [f1_score(t["gold"], t["predicted"], average="macro") for t in real.decisions("test")]
    assert points["score"]["spacy"] == pytest.approx(100 * sum(scores) / 3, abs=1e-4)
    assert "against the corpus's own: spacy." in (tmp_path / "figures/README.md").read_text()


def test_a_parser_is_not_set_on_a_curve_that_is_measured_against_another_parser(tmp_path):
    assert [*drawn(study_in(tmp_path, "corenlp"), tmp_path).index] == ["As parsed", "50% redrawn"]


def test_the_page_joins_only_the_redrawn_trees_and_the_table_has_both_scores(tmp_path):
    study = study_in(tmp_path)
    write_page(study, tmp_path / "index.html")
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert re.findall(r'"joining" x1="(.*?)%".*? x2="(.*?)%"', page) == [("55.0", "100.0")]
    assert re.findall(r'"hollow" cx="(.*?)%"', page) == ["80.0"]
    write_tables(study.selection, tmp_path / "tables")
    table = pd.read_csv(tmp_path / "tables/ablations.csv").set_index("Variant")
    assert table["Attachment"].dropna().to_dict() == {"noisy": 55, "real": 80}


def test_an_ablations_interval_is_that_of_its_comparison(tmp_path):
    study = study_in(tmp_path)
    write_tables(study.selection, tmp_path / "tables")
    row = pd.read_csv(tmp_path / "tables/ablations.csv").set_index("Variant").loc["noisy"]
    (compared,) = (one for one in study.comparisons if one.kind == "corrupted-trees")
    low, high = compared.gain.interval
    assert [*row[["Change low", "Change high"]]] == pytest.approx([-high, -low], abs=1e-3)

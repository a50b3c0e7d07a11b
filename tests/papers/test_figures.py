"""Every figure, drawn from real runs, with its numbers worked out a second way."""

from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import spearmanr
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score
from support.analysed import analyses_of, decisions_of, half_trained, only

from treewise.analysis.comparisons import Study
from treewise.papers.claims.table import claims_table
from treewise.reporting.figures import canvas
from treewise.steps.report import figures

pytestmark = pytest.mark.slow

EX, EX_SCH = ("depgcn-ex", "ce"), ("depgcn-ex", "sch")
IN, IN_SCH = ("depgcn-in", "ce"), ("depgcn-in", "sch")
OF_THE_PAPER = {
    *("saliency", "margins", "margin-by-class", "confusion"),
    *("path-saliency", "induced-margin", "induced-labels"),
}


def with_settings(selection, **settings):
    ((name, dataset),) = selection.datasets.items()
    changed = dataset.model_copy(update={"settings": dataset.settings.model_copy(update=settings)})
    return selection.model_copy(update={"datasets": {name: changed}})


@pytest.fixture(scope="module")
def selection(tmp_path_factory):
    return with_settings(half_trained(tmp_path_factory.mktemp("runs")), stands_in_for="TACRED")


@pytest.fixture(scope="module")
def folder(selection, tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    figures(selection, folder)
    return folder


def numbers(folder, name):
    return pd.read_csv(folder / f"{name}--control-relation.csv")


def near(expected):
    return pytest.approx(expected, abs=1e-4)


def path_shares(selection, system):
    """By seed, each example's."""
    return [
        [
            100 * sum(abs(of["saliency"][of["on_path"]])) / sum(abs(of["saliency"]))
            for _, of in words.groupby("example")
        ]
        for words in analyses_of(selection, *system, "words")
    ]


def uas(selection, system):
    return np.array(
        [
            [
                fmean(of["head"] == of["model_head"])
                for _, of in words.groupby("example", sort=False)
            ]
            for words in analyses_of(selection, *system, "words")
        ]
    )


def test_every_figure_comes_in_every_format(folder):
    images = [*folder.glob("*.png")]
    assert {path.stem.partition("--")[0] for path in images} == {
        *OF_THE_PAPER,
        "curves",
        "fair-margin",
    }
    assert {path.name for path in images} == {path.name for path in folder.glob("dvc-plots/*")}
    for path in images:
        assert Image.open(path).width >= 1400
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert len(pd.read_csv(path.with_suffix(".csv")))
    assert not (folder / "not-drawn.txt").exists()


def test_margins_keep_the_sch_models_values_in_both_panels(selection, folder):
    margins = pd.concat(decisions_of(selection, *EX_SCH), ignore_index=True)["margin"]
    for title, system in {"DepGCN-Ex": EX, "DepGCN-Ex + SCH": EX_SCH}.items():
        made = pd.concat(decisions_of(selection, *system), ignore_index=True)
        right = made["gold"] == made["predicted"]
        curves = dict(
            [*numbers(folder, "margins").query(f"system == '{title}'").groupby("outcome")]
        )
        for outcome, members in {"right": right, "wrong": ~right}.items():
            curve = curves[outcome]
            assert curve["median"].iloc[0] == near(margins[members].median())
            assert np.trapezoid(curve["density"], curve["margin"]) == pytest.approx(1, abs=0.01)
        shared = np.minimum(*(curve["density"].to_numpy() for curve in curves.values()))
        assert curve["overlap"].iloc[0] == pytest.approx(
            np.trapezoid(shared, curve["margin"]), abs=0.01
        )


def test_classes_agree_with_scikit_learn(selection, folder):
    shown = numbers(folder, "margin-by-class")
    labels = shown["class"].tolist()

    def f1(*system):
        tables = decisions_of(selection, *system)
        by_seed = [f1_score(t["gold"], t["predicted"], labels=labels, average=None) for t in tables]
        return 100 * np.mean(by_seed, axis=0)

    assert [*shown["gain_over_bilstm"]] == near(f1(*EX_SCH) - f1("bilstm", "ce"))
    made = pd.concat(decisions_of(selection, *EX_SCH))
    medians = made.query("gold == predicted").groupby("gold")["margin"].median()
    assert shown.set_index("class")["median"].dropna().to_dict() == near(medians.to_dict())
    expected = 100 * confusion_matrix(made["gold"], made["predicted"], normalize="true")
    cells = numbers(folder, "confusion").query("system == 'DepGCN-Ex + SCH'")
    assert [*cells["percent"]] == near(expected[expected > 0])


def test_only_sch_lists_examples_that_the_others_get_wrong(selection, tmp_path, undrawn):
    one_seed = only(selection, lambda run: run.seed == 1)
    figures(one_seed, tmp_path)
    sch, plain, bilstm = (
        set(decisions_of(one_seed, *system)[0].query("gold == predicted")["example"])
        for system in (EX_SCH, EX, ("bilstm", "ce"))
    )
    shown, expected = numbers(tmp_path, "only-sch"), sch - plain - bilstm
    assert len(shown) == min(len(expected), 10) > 0
    assert set(shown["Example"]) <= expected
    assert shown["Text"].str.contains("<e1>.+</e1>.*<e2>.+</e2>").all()


def test_path_saliency_is_the_mean_share(selection, folder):
    whole = numbers(folder, "path-saliency").query("label == 'whole path'").set_index("system")
    assert whole["share"]["DepGCN-Ex"] == near(np.mean(path_shares(selection, EX)))
    assert whole["share"]["DepGCN-Ex + SCH"] == near(np.mean(path_shares(selection, EX_SCH)))
    drawn = numbers(folder, "saliency")
    assert [*drawn.groupby(["example", "system"])["share"].sum()] == near([1] * 6)


def test_induced_trees_are_scored_against_the_parse(selection, folder):
    points = numbers(folder, "induced-margin")
    assert [*points["uas"]] == near(100 * uas(selection, IN_SCH).ravel())
    assert [*points["uas_ce"]] == near(100 * uas(selection, IN).ravel())
    words = pd.concat(analyses_of(selection, *IN_SCH, "words")).query("label == 'det'")
    shown = numbers(folder, "induced-labels").set_index("label")
    assert shown["DepGCN-In + SCH"]["det"] == near(
        100 * fmean(words["head"] == words["model_head"])
    )


def test_the_fair_margin_is_scikit_learns_auc(selection, folder):
    drawn = numbers(folder, "fair-margin").groupby(["system", "measure"])["auc"].first()
    for measure, column, runs in [
        ("margin", "margin", decisions_of(selection, *EX_SCH)),
        ("random-tree drop", "random_tree_drop", analyses_of(selection, *EX_SCH, "examples")),
    ]:
        expected = fmean(roc_auc_score(run["part"] == "attachment", run[column]) for run in runs)
        assert drawn["DepGCN-Ex + SCH", measure] == near(expected)
    assert ("DepGCN-Ex", "margin") not in drawn
    assert ("DepGCN-In + SCH", "random-tree drop") not in drawn


def test_the_claims_on_saliency_and_induced_trees(selection):
    rows = claims_table(Study(with_settings(selection, format="table"))).rows
    ours, theirs = uas(selection, IN_SCH), uas(selection, IN)
    margins = [table["margin"] for table in decisions_of(selection, *IN_SCH)]
    leads = [
        fmean(of["head"][of["label"] == "nsubj"] == of["model_head"][of["label"] == "nsubj"])
        - 1 / len(of)
        for words in analyses_of(selection, *IN_SCH, "words")
        for _, of in words.groupby("example")
    ]

    def rho(by_seed):
        return fmean(spearmanr(*run).statistic for run in zip(margins, by_seed, strict=True))

    for start, expected in {
        "SCH puts more": np.mean(path_shares(selection, EX_SCH))
        - np.mean(path_shares(selection, EX)),
        "SCH induces better": ours.mean() / theirs.mean(),
        "The induced tree's UAS": rho(ours),
        "SCH's gain in UAS": rho((ours - theirs).round(9)),
        "SCH's induced trees beat": 100 * fmean(leads),
    }.items():
        [row] = [row for row in rows if row["Claim"].startswith(start) and row["Tested on"]]
        assert (row["Ours"].value, row["Verdict"]) == (near(expected), "inconclusive")


@pytest.fixture
def undrawn(monkeypatch):
    """By name, the figures, which are built but not rendered, as that takes the time."""
    plots = {}
    monkeypatch.setattr(
        canvas, "save", lambda plot, stem: plots.update({stem.name.partition("--")[0]: plot})
    )
    return plots


def test_a_figure_says_what_its_data_is_and_what_one_seed_leaves_out(selection, tmp_path, undrawn):
    figures(only(selection, lambda run: run.seed == 1), tmp_path)
    assert all("(synthetic, stand-in)" in plot.title for plot in undrawn.values())
    notes = {name: " ".join(plot.notes) for name, plot in undrawn.items()}
    silent = [name for name, said in notes.items() if "variance is not covered" not in said]
    assert silent == ["curves", "saliency"]


def test_systems_may_differ_in_their_seeds(selection, tmp_path, undrawn):
    figures(only(selection, lambda run: run.seed == 2 or run.loss == "sch"), tmp_path)
    assert undrawn.keys() >= OF_THE_PAPER
    assert "Seeds: DepGCN-Ex 1, DepGCN-Ex + SCH 2." in " ".join(undrawn["path-saliency"].notes)


def test_what_cannot_be_drawn_is_listed_with_the_cause(selection, tmp_path, undrawn):
    figures(only(selection, lambda run: run.model == "bilstm"), tmp_path)
    missing = (tmp_path / "not-drawn.txt").read_text()
    assert [*undrawn] == ["curves"]
    assert "confusion--control-relation: DepGCN-Ex + SCH was not run." in missing
    assert missing.count("\n") == len(OF_THE_PAPER) + 2


def test_a_users_own_data_gets_none_of_the_papers_figures(selection, tmp_path, undrawn):
    figures(with_settings(selection, stands_in_for="", format="table"), tmp_path)
    assert [*undrawn] == ["curves"]
    assert [path.name for path in tmp_path.iterdir()] == ["dvc-plots"]

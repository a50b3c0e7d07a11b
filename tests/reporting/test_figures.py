"""Every figure, drawn from real runs, with its numbers worked out a second way."""

import re
from statistics import fmean
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient
from PIL import Image
from scipy.stats import spearmanr
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score
from support.analysed import analyses_of, decisions_of, half_trained, only
from support.experiments import Experiment

from treewise.analysis.comparisons import Study
from treewise.pipeline.tracked import track_figures
from treewise.reporting.claims.table import claims_table
from treewise.reporting.figures import canvas, write_figures
from treewise.reporting.figures.answers import answers
from treewise.reporting.figures.captions import CAPTIONS
from treewise.reporting.tables import write_tables
from treewise.tracking import Tracker

EX, EX_SCH = ("depgcn-ex", "ce"), ("depgcn-ex", "sch")
IN, IN_SCH = ("depgcn-in", "ce"), ("depgcn-in", "sch")
DRAWN = {*CAPTIONS} - {"tree-quality"}  # which is tried only where trees are corrupted


@pytest.fixture(scope="module")
def selection(tmp_path_factory):
    return half_trained(tmp_path_factory.mktemp("runs"))


@pytest.fixture(scope="module")
def folder(selection, tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    write_figures(selection, folder)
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


def test_every_figure_comes_in_every_format_and_says_that_it_is_synthetic(folder):
    page = (folder / "README.md").read_text()
    assert page.partition("Not drawn")[2].count("\n- ") == 1  # these runs have no treatment
    assert all((folder / link).is_file() for link in re.findall(r"\]\((.*?)\)", page))
    assert {path.stem.partition("--")[0] for path in folder.glob("*.csv")} == DRAWN - {"answers"}
    assert len([*folder.glob("*.png")]) == len(DRAWN) - 2  # Table 7 is a table
    for path in folder.glob("*.png"):
        assert Image.open(path).width >= 1400
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert path.with_suffix(".txt").read_text().strip() in page.replace("\\", "")
        ElementTree.parse(path.with_suffix(".svg"))
        assert "(synthetic)" in path.with_suffix(".svg").read_text()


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
    write_figures(one_seed, tmp_path)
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


def test_the_fair_margin_is_the_same_auc_in_figure_and_table(selection, folder, tmp_path):
    write_tables(selection, tmp_path)
    table = pd.read_csv(tmp_path / "control-fair-margin.csv", index_col=["Model", "Measure"])
    drawn = numbers(folder, "fair-margin").groupby(["system", "measure"])["auc"].first()
    assert table["AUC"].to_dict() == near(drawn.to_dict())
    for measure, column, runs in [
        ("margin", "margin", decisions_of(selection, *EX_SCH)),
        ("random-tree drop", "random_tree_drop", analyses_of(selection, *EX_SCH, "examples")),
    ]:
        expected = fmean(roc_auc_score(run["part"] == "attachment", run[column]) for run in runs)
        assert drawn["DepGCN-Ex + SCH", measure] == near(expected)
    assert ("DepGCN-Ex", "margin") not in drawn
    assert ("DepGCN-In + SCH", "random-tree drop") not in drawn
    assert [*pd.read_csv(folder / "gains.csv")["gain"]] == near(
        [*pd.read_csv(tmp_path / "comparisons.csv")["gain"]]
    )


def test_the_figure_of_answers_has_both_gains_of_each_dataset_that_has_them(tmp_path):
    experiment = Experiment(tmp_path)
    for name in ("own", "bare"):
        experiment.dataset(name)
    experiment.arms("own", "depgcn-ex", 0.9, 0.5, 0.7)
    experiment.system("bare", "depgcn-ex", "ce", 0.9)
    plot = answers(Study(experiment.selection()))
    (axes,) = plot.figure.axes
    assert [label.get_text() for label in axes.child_axes[0].get_yticklabels()] == ["helps"]
    drawn = [line.get_xdata()[0] for line in axes.lines if line.get_marker() != "None"]
    assert drawn == [*plot.numbers["gain"]] == pytest.approx([40, 20], abs=5)
    assert "bare" in plot.notes[-1].lower()


def test_the_claims_on_saliency_and_induced_trees(selection):
    ((name, dataset),) = selection.datasets.items()
    as_real = dataset.settings.model_copy(update={"format": "table"})
    datasets = {name: dataset.model_copy(update={"settings": as_real})}
    rows = claims_table(Study(selection.model_copy(update={"datasets": datasets}))).rows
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
    """Figures are built and their notes kept, but not rendered, which takes the time."""
    monkeypatch.setattr(canvas, "save", lambda plot, title, stem: plot.notes)


def sections(selection, folder):
    write_figures(selection, folder)
    return (folder / "README.md").read_text().split("\n## ")[1:]


def test_one_seed_is_said_not_to_cover_seed_variance(selection, tmp_path, undrawn):
    *found, _ = sections(only(selection, lambda run: run.seed == 1), tmp_path)
    assert len(found) == len(DRAWN) - 1
    silent = [text.partition("\n")[0] for text in found if "variance is not covered" not in text]
    assert [title.rpartition(": ")[2] for title in silent] == ["Learning curves", "Edge saliency"]


def test_systems_may_differ_in_their_seeds(selection, tmp_path, undrawn):
    found = sections(only(selection, lambda run: run.seed == 2 or run.loss == "sch"), tmp_path)
    assert len(found) == len(DRAWN)
    assert "Seeds: DepGCN-Ex 1, DepGCN-Ex + SCH 2." in "".join(found)


def test_what_cannot_be_drawn_is_listed_with_the_cause(selection, tmp_path, undrawn):
    curves, missing = sections(only(selection, lambda run: run.model == "bilstm"), tmp_path)[1:]
    assert "Learning curves" in curves
    assert "Confusion matrices: DepGCN-Ex + SCH was not run." in missing
    assert missing.count("\n- ") == len(DRAWN) - 2


def test_no_data_at_all_gives_a_page_that_says_why(tmp_path):
    experiment = Experiment(tmp_path)
    experiment.gap("tacred")
    [missing] = sections(experiment.selection(), tmp_path)
    assert "Not run: tacred: it is licensed." in missing


def test_figures_reach_mlflow_once(selection, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    uri = f"sqlite:///{tmp_path}/mlflow.db"
    for _ in range(2):
        track_figures(Tracker(uri), selection, folder, "same")
    client = MlflowClient(uri)
    [run] = client.search_runs([client.get_experiment_by_name("figures").experiment_id])
    attached = {item.path for item in client.list_artifacts(run.info.run_id)}
    assert attached >= {path.name for path in [*folder.glob("*.png"), *folder.glob("*.csv")]}

import json
import re
from itertools import product

import pandas as pd
import pytest
from support.experiments import Experiment

from treewise.reporting.tables.records import KEY

REVIEWS = {
    "train": [("a b c", "good"), ("d", "good"), ("e f", "bad")],
    "dev": [("g h", "bad")],
    "test": [("d", "good"), ("d", "bad"), ("i j k l m", "bad"), ("n", "fair")],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    experiment = Experiment(tmp_path_factory.mktemp("tables"), size=120)
    experiment.dataset("zh-literature", paper=True, language="zh", rows=REVIEWS)
    experiment.dataset("semeval", stands_in_for="TACRED")
    experiment.dataset("imdb", "document", paper=True, limit={"train": 2}, rows=REVIEWS)
    experiment.dataset("own", "pair", title="=My <b>data</b>" + " and more" * 12)
    experiment.dataset("control-relation", format="control")
    for name in experiment.datasets:
        experiment.system(name, "bilstm", "ce", 0.6, seeds=1)
        experiment.system(name, "depgcn-ex", "ce", 0.7, notes=["2 texts were not parsed"])
        experiment.system(name, "depgcn-ex", "sch", 0.6, dev_skill=0.9)
    experiment.system("semeval", "depgcn-ex", "sch", 1.0, delta=0.5, dev_skill=0.3)
    for name, task in [("conll2012-nel", "entity"), ("src", "role"), ("coref", "coref")]:
        experiment.dataset(name, task, paper=True, title="One title for all")
        experiment.system(name, "htnn", "ce", 0.8, seeds=1)
    experiment.dataset("conll2005", "srl", tests=("wsj", "brown"), paper=True)
    experiment.system("conll2005", "htnn", "ce", 0.8, seeds=1)
    experiment.system("conll2005", "htnn", "ce", 0.5, seeds=1, variant="a-variant-" + "x" * 40)
    experiment.gap("tacred", "it is licensed", "Obtain it from the LDC.")
    return experiment.report()


def table(folder, name, index=None):
    return pd.read_csv(folder / f"{name}.csv", index_col=index)


def scores(folder, query):
    return table(folder, "results").query(f"averaging == 'weights' and {query}")


def test_results_have_a_unique_key_and_say_what_the_data_is(folder):
    results = table(folder, "results")
    assert not results.duplicated(KEY).any()
    assert results["value"].between(0, 100).all()
    kinds = results.groupby("dataset")["data"].first()
    assert [*kinds[["zh-literature", "semeval", "imdb", "own", "control-relation"]]] == [
        *("paper", "stand-in", "cut-down", "other", "synthetic")
    ]


def test_a_sweep_is_decided_on_dev_and_shows_no_losers_test_score(folder):
    rows = scores(folder, "dataset == 'semeval' and loss == 'sch'")
    assert {*zip(rows["variant"], rows["split"], rows["delta"], strict=True)} == {
        ("default", "dev", 1.0),
        ("default", "test", 1.0),
        ("default/delta=0.5", "dev", 0.5),
        ("default/delta=1.0", "dev", 1.0),
    }
    assert "chosen on dev from 0.5, 1" in (folder / "relation-semeval.md").read_text()


def test_the_trials_show_each_values_mean_dev_score(folder):
    rows = scores(folder, "dataset == 'semeval' and metric == 'f1' and variant.str.contains('/')")
    expected = rows.query("model == 'depgcn-ex'").groupby("delta")["value"]
    shown = pd.read_csv(folder / "trials.csv").query("Model == 'DepGCN-Ex + SCH'")
    assert [*shown["Setting"]] == ["delta", "delta"] and [*shown["Value"]] == [0.5, 1]
    assert [*shown["Runs"]] == [*expected.size()]
    assert [*shown["Dev score"]] == pytest.approx([*expected.mean()], abs=0.05)


def test_a_table_agrees_with_results_csv(folder):
    rows = scores(folder, "dataset == 'semeval' and split == 'test' and metric == 'f1'")
    by_loss = rows.query("model == 'depgcn-ex'").groupby("loss")["value"]
    means, shown = by_loss.mean(), table(folder, "relation-semeval", "Model")
    assert [*shown.loc["DepGCN-Ex + SCH", ["F1", "F1 SD", "Seeds", "SCH gain"]]] == pytest.approx(
        [means["sch"], by_loss.std()["sch"], 3, means["sch"] - means["ce"]], rel=1e-5
    )
    assert pd.isna(shown.loc["BiLSTM", "F1 SD"])
    for_dvc = json.loads((folder / "metrics.json").read_text())
    assert for_dvc["semeval"]["depgcn-ex-sch"] == pytest.approx(means["sch"], abs=1e-4)


def test_the_paper_is_quoted_only_beside_its_own_whole_data(folder):
    own = table(folder, "relation-zh-literature", "Model")
    assert [*own.loc["DepGCN-Ex + SCH", ["Quoted F1", "Quoted SCH gain"]]] == [71.7, 2.0]
    assert own.loc["SR-BRCNN (Wen et al.), quoted", "Quoted F1"] == 65.9
    assert pd.isna(own.loc["DepGCN-In (not run)", "F1"])
    for name in ("relation-semeval", "document", "scores"):
        assert "quoted" not in (folder / f"{name}.md").read_text().lower()
    for name in ("settings", "datasets"):
        quoted = [line for line in (folder / f"{name}.md").open() if ", quoted" in line]
        assert [line.split()[1].rstrip(",") for line in quoted] == ["zh-literature"]


@pytest.mark.parametrize("suffix", ["md", "csv", "tex"])
def test_labels_notes_and_gaps_reach_every_format(folder, suffix):
    text = (folder / f"scores.{suffix}").read_text()
    for words in ("stands in for TACRED", "macro-F1", "Trees: made up", "2 texts", "the LDC"):
        assert words in text
    assert "cut down to 2 train" in (folder / f"document.{suffix}").read_text()


def test_the_papers_tables_leave_out_synthetic_data_and_a_users_own(folder):
    for path in folder.glob("*.tex"):
        for name in ("control-relation", "and more"):
            assert (name in path.read_text()) == (path.stem == "scores")


def test_synthetic_data_comes_last_and_is_scored_by_part(folder):
    assert "synthetic" in table(folder, "scores")["Dataset"].iloc[-1]
    part = scores(folder, "model == 'bilstm' and split == 'test/attachment' and metric == 'f1'")
    shown = table(folder, "scores", ["Dataset", "Model"]).T[
        "control-relation (synthetic)", "BiLSTM"
    ]
    assert shown["Attachment part"] == pytest.approx(part["value"].item(), rel=1e-5)
    assert shown["Ceiling"] == 50


def test_the_dataset_table_matches_a_worked_case(folder):
    shown = table(folder, "datasets", "Dataset")
    columns = ["Classes", "Train", "Dev", "Test", "Mean length", "Longest", "Majority", "Shared"]
    assert [*shown.loc["imdb (cut down)", columns]] == [3, 3, 1, 4, 2, 5, 25, 2]
    assert shown.loc["zh-literature", "Majority"] == pytest.approx(40 / 3, rel=1e-5)


def test_the_span_tables_have_the_posters_layout(folder):
    probing = table(folder, "probing", "Model")
    tiled = probing.loc["HTNN", ["conll2012-nel F1-tiled", "src F1-tiled", "coref F1-tiled"]]
    assert probing.loc["HTNN", "AVG F1-tiled"] == pytest.approx(tiled.mean(), rel=1e-5)
    assert probing.loc["HTNN, quoted"].dropna().to_dict() == {
        "conll2012-nel F1-const": 96.28,
        "conll2012-nel F1-all": 95.45,
    }
    srl = table(folder, "srl", "Model").loc["HTNN, quoted"]
    assert [srl["conll2005, wsj F1-all"], srl["conll2005, brown F1-all"]] == [89.76, 81.68]
    assert "swapped" in (folder / "probing.md").read_text()
    assert "mistyped" in (folder / "srl.md").read_text()


def test_an_ablation_of_a_variant_is_set_against_that_variant(tmp_path):
    experiment, small = Experiment(tmp_path, 60), {"node_size": 8, "epochs": 2}
    experiment.dataset("roles", "srl")
    for skill, (variant, settings) in enumerate(
        {
            "default": {},
            "small": small,
            "one-layer": small | {"tree_layers": 1},
            "two-layers": small | {"tree_layers": 2},
        }.items(),
        5,
    ):
        experiment.system("roles", "htnn", "ce", skill / 10, variant=variant, settings=settings)
    rows = table(experiment.report(), "scores").set_index(
        pd.Index(["default", "one-layer", "small", "two-layers"])
    )
    bases = {"small": "default", "one-layer": "small", "two-layers": "small"}
    assert rows["Against"].dropna().to_dict() == bases
    for variant, base in bases.items():
        change = rows["Score"][variant] - rows["Score"][base]
        assert rows["Change"][variant] == pytest.approx(change, abs=1e-3)


def test_seeds_share_a_note_that_differs_only_in_a_figure(tmp_path):
    experiment = Experiment(tmp_path, 30)
    experiment.dataset("own")
    for seed, share in enumerate(["9.5", "12.0", "10.1"], 1):
        notes = [f"Idle on {share}% of 200.", "Covers 92.2% of words.", "2 texts were cut."]
        notes.append(f"Threshold: {seed / 8}.")
        experiment._run("own", "depgcn-ex", "sch", 0.7, seed, notes=notes)
    said = (experiment.report() / "scores.md").read_text()
    assert "- Idle on 9.5% to 12.0% of 200.\n- Covers 92.2% of words.\n- 2 texts were cut." in said
    assert said.count("Idle on") == said.count("Threshold: 0.125 to 0.375.") == 1


def test_one_seed_is_said_not_to_cover_seed_variance(folder):
    lines = [line for line in (folder / "comparisons.md").open() if line.startswith("|")][2:]
    one_seed = table(folder, "comparisons")["seeds"].eq(1)
    assert ["seed variance not" in line for line in lines] == [*one_seed]


def test_a_users_title_stays_text(folder):
    assert "<b>" not in (folder / "scores.md").read_text()
    assert table(folder, "scores")["Dataset"].str.startswith("'=My").sum() == 3


def test_a_users_study_has_few_files_and_no_word_of_the_papers(tmp_path):
    experiment = Experiment(tmp_path, 60)
    experiment.dataset("own", treatment="depgcn-ex")
    experiment.arms("own", "depgcn-ex", 0.9, 0.5, 0.5)
    experiment.system("own", "linear", "ce", 0.5)
    folder = experiment.report()
    assert {path.name for path in folder.iterdir()} == {
        *("scores.md", "scores.csv", "scores.tex", "answers.md", "answers.csv", "provenance.md"),
        *("comparisons.md", "comparisons.csv", "results.csv", "examples.csv", "curves.csv"),
        *("metrics.json", "headline.txt", "verdict.txt", "verdict.json"),
        *("arms.tex", "methods.tex", "methods.txt", "references.bib"),
    }
    assert not any(
        re.search(r"paper|poster\b|claim", path.read_text()) for path in folder.iterdir()
    )
    assert len(table(folder, "scores")) == 4
    assert {*table(folder, "results")["run"]} == {f"runs/{number}" for number in range(12)}


def test_the_headline_fits_one_screen_and_starts_with_what_was_left_out(tmp_path):
    experiment = Experiment(tmp_path, 60)
    experiment.dataset("invented", format="control", treatment="depgcn-ex")
    experiment.arms("invented", "depgcn-ex", 0.9, 0.5, 0.5, seeds=1)
    experiment.dataset("semeval", limit={"train": 9})
    for model, loss in [("bilstm", "ce"), *product(["depgcn-ex", "depgcn-in"], ["ce", "sch"])]:
        experiment.system("semeval", model, loss, 0.7, seeds=2)
    experiment.dataset("ewt", "srl", limit={"train": 9})
    for model in ("pooling", "gcn", "htnn"):
        experiment.system("ewt", model, "ce", 0.7, seeds=1)
    experiment.gap("own", "it is licensed", "Obtain it.")
    lines = (experiment.report() / "headline.txt").read_text().splitlines()
    assert len(lines) <= 20
    assert max(map(len, lines)) <= 100
    assert lines[0] == "Not run: own, which could not be had. The page says what to do."
    assert [line.split()[0] for line in lines if "Seeds" in line] == ["semeval", "ewt", "invented"]
    assert "Undecided" in "".join(lines[-2:])
    headings = [line.partition("Seeds")[2].split() for line in lines if "Seeds" in line]
    assert headings == [["CE", "SCH", "SCH", "gain"], ["Score"], ["Score"]]


def test_a_lone_loss_that_is_not_the_usual_one_is_named_with_the_model(tmp_path):
    experiment = Experiment(tmp_path, 30)
    experiment.dataset("own")
    experiment.system("own", "depgcn-ex", "sch", 0.7, seeds=1)
    *_, heading, row = (experiment.report() / "headline.txt").read_text().splitlines()
    assert heading.endswith("Score") and row.startswith("DepGCN-Ex + SCH")


def test_the_answers_have_plain_headings_and_their_csv_keeps_its_names(tmp_path):
    experiment = Experiment(tmp_path, 30)
    experiment.dataset("own")
    experiment.arms("own", "depgcn-ex", 0.9, 0.5, 0.5, seeds=1)
    folder = experiment.report()
    assert {"Treatment", "Primary", "Rival"} < {*table(folder, "answers").columns}
    shown = (folder / "answers.md").read_text().lower()
    assert "compared with" in shown and "rival" not in shown and "treatment" not in shown


def test_a_selection_of_gaps_alone_works(tmp_path):
    experiment = Experiment(tmp_path)
    experiment.gap("tacred")
    folder = experiment.report()
    assert table(folder, "results").empty
    assert {*table(folder, "claims")["Verdict"]} == {"not run"}
    assert "Not run: tacred" in (folder / "headline.txt").read_text()


def test_a_dataset_without_a_test_set_shows_dev_and_says_so(tmp_path):
    experiment = Experiment(tmp_path)
    experiment.dataset("own", "document", tests=())
    experiment.system("own", "bilstm", "ce", 0.5)
    folder = experiment.report()
    assert [*table(folder, "scores")["Dataset"]] == ["own, dev"]
    assert "no answer without a test set" in (folder / "verdict.txt").read_text()

import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from support.experiments import Experiment

from treewise.reporting.results import KEY
from treewise.reporting.tables import write_tables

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
        experiment.dataset(name, task, paper=task == "entity", title="One title for all")
        experiment.system(name, "htnn", "ce", 0.8, seeds=1)
    experiment.dataset("conll2005", "srl", tests=("wsj", "brown"), paper=True)
    experiment.system("conll2005", "htnn", "ce", 0.8, seeds=1)
    experiment.system("conll2005", "htnn", "ce", 0.5, seeds=1, variant="a-variant-" + "x" * 40)
    experiment.gap("tacred", "it is licensed", "Obtain it from the LDC.")
    write_tables(experiment.selection(), experiment.root / "tables")
    return experiment.root / "tables"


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
    for name in ("relation-semeval", "document", "pair"):
        assert "quoted" not in (folder / f"{name}.md").read_text().lower()
    for name in ("settings", "datasets"):
        quoted = [line for line in (folder / f"{name}.md").open() if ", quoted" in line]
        assert [line.split()[1].rstrip(",") for line in quoted] == ["zh-literature"]


@pytest.mark.parametrize("suffix", ["md", "csv", "tex"])
def test_labels_notes_and_gaps_reach_every_format(folder, suffix):
    text = (folder / f"relation-semeval.{suffix}").read_text()
    for words in ("stands in for TACRED", "macro-F1", "Trees: made up", "2 texts", "the LDC"):
        assert words in text
    documents = (folder / f"document.{suffix}").read_text()
    assert "cut down to 2 train" in documents
    assert "LDC" not in documents
    assert "LDC" in (folder / f"not-run.{suffix}").read_text()


def test_synthetic_data_is_tabled_apart(folder):
    for path in folder.glob("*.tex"):
        assert ("control-relation" in path.read_text()) == path.name.startswith("control-")
    part = scores(folder, "model == 'bilstm' and split == 'test/attachment' and metric == 'f1'")
    shown = table(folder, "control-scores", "Model").loc["BiLSTM"]
    assert shown["Dataset"] == "control-relation (synthetic)"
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


def test_an_ablation_is_set_against_the_default(folder):
    default, ablated = (row for _, row in table(folder, "ablations")[:2].iterrows())
    assert ablated["Change"] == pytest.approx(ablated["Score"] - default["Score"], abs=1e-3)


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
    write_tables(experiment.selection(), tmp_path / "tables")
    rows = table(tmp_path / "tables", "ablations", "Variant")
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
    write_tables(experiment.selection(), tmp_path / "tables")
    said = (tmp_path / "tables/relation-own.md").read_text()
    assert "- Idle on 9.5% to 12.0% of 200.\n- Covers 92.2% of words.\n- 2 texts were cut." in said
    assert said.count("Idle on") == said.count("Threshold: 0.125 to 0.375.") == 1


def test_one_seed_is_said_not_to_cover_seed_variance(folder):
    shown = table(folder, "significance")
    assert [*shown["Reading"].str.contains("seed variance not")] == [*shown["Seeds"].eq(1)]
    assert len(table(folder, "comparisons").query("data != 'synthetic'")) == len(shown)


def test_the_headline_fits_a_terminal_and_the_index_links_resolve(folder):
    headline = (folder / "headline.txt").read_text()
    assert max(map(len, headline.splitlines())) <= 100
    assert headline.endswith("Not run: tacred: it is licensed. Obtain it from the LDC.\n")
    index = (folder / "README.md").read_text()
    links = re.findall(r"\]\((.*?)\)", index)
    assert "claims.tex" in links
    assert all((folder / link).is_file() for link in links)
    assert "<b>" not in index
    assert table(folder, "pair")["Dataset"].str.startswith("'=").all()


def test_a_selection_of_gaps_alone_works(tmp_path):
    experiment = Experiment(tmp_path)
    experiment.gap("tacred")
    write_tables(experiment.selection(), tmp_path)
    assert table(tmp_path, "results").empty
    assert {*table(tmp_path, "claims")["Verdict"]} == {"not run"}
    assert "Not run: tacred" in (tmp_path / "headline.txt").read_text()


def test_a_dataset_without_a_test_set_shows_dev_and_says_so(tmp_path):
    experiment = Experiment(tmp_path)
    experiment.dataset("own", "document", tests=())
    experiment.system("own", "bilstm", "ce", 0.5)
    write_tables(experiment.selection(), tmp_path)
    assert [*table(tmp_path, "document")["Dataset"]] == ["own, dev"]
    assert "no verdict without a test set" in (tmp_path / "verdict.txt").read_text()


def test_tables_need_no_heavy_import():
    code = "import sys, treewise.reporting.tables; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "matplotlib", "mlflow", "sklearn", "spacy"} & {*loaded}

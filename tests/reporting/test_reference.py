import logging
import shutil

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from support.project import Project
from support.training import control_params, plan_in

from treewise.analysis.record import RunAnalysis
from treewise.common.errors import TreewiseError
from treewise.reporting.reference.excerpts import with_excerpts
from treewise.reporting.reference.store import Store
from treewise.reporting.reference.writing import write_reference
from treewise.steps.report import tables


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    """They take most of the time. The test of the workflow draws them."""
    monkeypatch.setattr("treewise.reporting.reference.writing.write_figures", lambda *_: None)


def trained(folder, task, runs, **settings):
    plan = plan_in(folder, control_params(task, runs, **settings))
    selection = plan.carry_out(analyse=True)
    return selection, plan.parses_of_analyses(selection)


def published_runs(reference):
    rows = pd.read_csv(reference / "results.csv")
    assert all((reference / run / "run.json").exists() for run in rows["run"])
    return set(zip(rows["model"], rows["seed"], strict=True))


def test_runs_are_added_as_they_finish_and_the_rest_are_listed(tmp_path):
    selection, parses = trained(tmp_path, "pair", ["bilstm", "depgcn-ex"], seeds=[1, 2], epochs=1)
    late, reference = selection.runs[-1].folder, tmp_path / "reference"
    shutil.move(late, tmp_path / "aside")
    write_reference(selection, parses, reference)
    assert published_runs(reference) == {("bilstm", 1), ("bilstm", 2), ("depgcn-ex", 1)}
    assert "| 1 | 4 | DepGCN-Ex |" in " ".join((reference / "unfinished.md").read_text().split())

    page = with_excerpts("A\n<!-- reference: headline.md -->\nstale\n<!-- end -->\nZ", reference)
    wanted = "model == 'depgcn-ex' and split == 'test' and metric == 'accuracy'"
    (score,) = pd.read_csv(reference / "results.csv").query(wanted).value
    assert f"| DepGCN-Ex | 1 | {score:.1f} |" in " ".join(page.split())
    assert "stale" not in page
    assert with_excerpts(page, reference) == page
    bare = with_excerpts(page.replace(".md -->", ".md bare -->"), reference)
    assert "\n- " in page and "\n- " not in bare and bare.count("|") == page.count("|")

    shutil.rmtree(tmp_path / "results/runs")
    with pytest.raises(TreewiseError, match="no run of the suite"):
        write_reference(selection, parses, tmp_path / "new")
    shutil.move(tmp_path / "aside", late)
    write_reference(selection, parses, reference)
    assert len(published_runs(reference)) == 4
    assert "Finished: 4 of the 4" in (reference / "unfinished.md").read_text()


def test_a_run_that_two_variants_share_is_published_once_with_its_analysis(tmp_path):
    params = control_params("relation", ["depgcn-ex"], 32, {"same": {"runs": ["depgcn-ex"]}})
    plan = plan_in(tmp_path, params)
    selection = plan.carry_out(analyse=True)
    write_reference(selection, plan.parses_of_analyses(selection), tmp_path / "reference")
    (run,) = (tmp_path / "reference/runs").glob("*/*/")
    assert (run / "arcs.parquet").exists()
    assert {*pd.read_csv(tmp_path / "reference/results.csv")["variant"]} == {"default", "same"}
    assert "(same)" in (tmp_path / "reference/scores.md").read_text()
    assert "(same)" not in (tmp_path / "reference/headline.md").read_text()


@pytest.mark.parametrize(
    ("task", "runs"),
    [
        ("relation", ["bilstm", "depgcn-ex", "depgcn-ex+sch"]),
        ("srl", ["pooling", "htnn"]),
        ("entity", ["pooling", "htnn"]),
    ],
)
def test_published_runs_give_the_intervals_of_the_whole_ones(tmp_path, task, runs):
    selection, parses = trained(tmp_path, task, runs, seeds=[1, 2])
    tables(selection, tmp_path / "tables", tmp_path / "index.html")
    write_reference(selection, parses, tmp_path / "reference")
    whole, published = (
        pd.read_csv(tmp_path / n / "comparisons.csv") for n in ("tables", "reference")
    )
    assert whole["gain"].abs().max() > 0
    assert_frame_equal(published, whole, check_exact=True)


def test_analyses_are_restored_to_a_thousandth(tmp_path):
    selection, parses = trained(tmp_path, "relation", ["depgcn-ex+sch", "depgcn-in+sch"])
    store = Store(selection, tmp_path / "none", tmp_path / "reference")
    store.fill()
    restored = store.restored(selection.runs, parses, tmp_path / "scratch")
    for own, back, column in zip(selection.runs, restored, ("path_share", "uas"), strict=True):
        first, second = (RunAnalysis.load(tmp_path / run.analysis) for run in (own, back))
        assert_frame_equal(*(found.words.drop(columns="saliency") for found in (first, second)))
        assert list(first.examples["predicted"]) == list(second.examples["predicted"])
        assert first.examples[column].std() > 0.01
        assert list(second.examples[column]) == pytest.approx(
            list(first.examples[column]), abs=0.005, nan_ok=True
        )


def test_a_rerun_is_compared_and_nothing_leaves_unannounced(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("treewise"), "propagate", True)
    caplog.set_level(logging.INFO, "treewise")
    reference = tmp_path / "reference"
    write_reference(*trained(tmp_path, "pair", ["bilstm"], seeds=[1, 2], epochs=1), reference)
    shutil.rmtree(tmp_path / "results/runs")
    (reference / "runs/control-pair/.DS_Store").touch()
    write_reference(*trained(tmp_path, "pair", ["bilstm"], epochs=1), reference)
    assert "seed1" in next(line for line in caplog.messages if "the published scores" in line)
    assert "seed2" in next(line for line in caplog.messages if "is dropped" in line)
    assert published_runs(reference) == {("bilstm", 1)}

    write_reference(*trained(tmp_path, "document", ["bilstm"], epochs=1), reference)
    assert "control-pair is not selected" in caplog.text
    (kept,) = reference.glob("runs/control-pair/bilstm*")

    selection, parses = trained(tmp_path, "pair", ["bilstm"], epochs=1)
    record = kept / "run.json"
    record.write_text(record.read_text().replace('"accuracy": ', '"accuracy": -'))
    write_reference(selection, parses, reference)
    assert "replace other ones" in caplog.text
    assert pd.read_csv(reference / "results.csv")["value"].min() >= 0


def test_a_damaged_run_is_named_and_the_reference_stays_as_it_was(tmp_path):
    selection, parses = trained(tmp_path, "pair", ["bilstm"], epochs=1)
    write_reference(selection, parses, reference := tmp_path / "reference")
    shutil.rmtree(tmp_path / "results/runs")
    (outcomes,) = reference.glob("runs/*/*/test.parquet")
    pd.read_parquet(outcomes).head(7).to_parquet(outcomes)
    before = {path: path.read_bytes() for path in reference.rglob("*.*")}
    with pytest.raises(TreewiseError, match="has 7 rows") as raised:
        write_reference(selection, parses, reference)
    assert str(outcomes) in str(raised.value)
    assert before == {path: path.read_bytes() for path in reference.rglob("*.*")}


def test_a_clone_with_nothing_but_the_reference_writes_it_again(tmp_path):
    params = control_params("relation", ["depgcn-ex", "depgcn-ex+sch"], epochs=1)
    params["suites"] = {"open": params["suites"]["quick"]}
    project = Project.create(tmp_path / "clone", params | {"suite": "open"})
    reference = project / "results/reference"
    selection, parses = trained(tmp_path, "relation", ["depgcn-ex", "depgcn-ex+sch"], epochs=1)
    write_reference(selection.model_copy(update={"suite": "open"}), parses, reference)
    before = {path: path.read_bytes() for path in reference.rglob("*.*")}
    output = project.run("snakemake", "--cores", "2", "reference")
    assert "Rule: train)" not in output
    assert before == {path: path.read_bytes() for path in before}
    assert (reference / "curves--control-relation.png").exists()
    assert not any(reference.glob("only-sch*"))  # it would quote the corpus

    project.run("snakemake", "--cores", "2", "unpublished", "--config", "overrides={seeds: [1, 2]}")
    assert [name.split("-")[-2] for name in project.records()] == ["seed2"] * 2

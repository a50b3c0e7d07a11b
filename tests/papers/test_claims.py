from unittest.mock import patch

import pytest
from support.experiments import Experiment

from treewise.analysis.comparisons import Study
from treewise.papers.claims import table

SCH_BEATS_CE = "SCH beats CE with parsed trees"


def rows_of(experiment, claim):
    with patch.object(table, "CLAIMS", [c for c in table.CLAIMS if c.text.startswith(claim)]):
        return table.claims_table(Study(experiment.selection())).rows


def rows_with_data(experiment, claim):
    return [row for row in rows_of(experiment, claim) if row["Tested on"]]


def sch_and_ce(root, name, skill=0.95, seeds=3, **settings):
    experiment = Experiment(root, size=1000)
    experiment.dataset(name, **settings)
    experiment.system(name, "depgcn-ex", "ce", 0.7, seeds)
    experiment.system(name, "depgcn-ex", "sch", skill, seeds)
    return experiment


@pytest.mark.parametrize(
    ("skill", "seeds", "expected"),
    [
        (0.95, 3, "supported"),
        (0.4, 3, "contradicted"),
        (0.7, 3, "inconclusive"),
        (0.95, 2, "inconclusive"),
        (0.4, 1, "inconclusive"),
    ],
)
def test_the_verdict_follows_the_runs(tmp_path, skill, seeds, expected):
    [row] = rows_with_data(sch_and_ce(tmp_path, "tacred", skill, seeds, paper=True), SCH_BEATS_CE)
    assert (row["Question"], row["Verdict"]) == ("Replicates?", expected)
    assert row["Quoted"].value == pytest.approx(1.1)
    assert row["Ours"].value == pytest.approx(100 * (skill - 0.7), abs=4)


def test_only_a_variant_that_declares_it_is_asked_the_claims(tmp_path):
    experiment = sch_and_ce(tmp_path, "tacred", paper=True, claimed_variants=["asked"])
    for variant in ("asked", "other"):
        for loss, skill in {"ce": 0.7, "sch": 0.4, "joint": 0.9}.items():
            experiment.system("tacred", "depgcn-ex", loss, skill, variant=variant)

    def verdicts(claim):
        return {row["Tested on"]: row["Verdict"] for row in rows_with_data(experiment, claim)}

    asked = {"tacred, variant asked": "contradicted"}
    assert verdicts(SCH_BEATS_CE) == {"tacred": "supported"} | asked
    assert verdicts("SCH's gain is its hinge's") == asked
    assert verdicts("SCH beats CE with induced trees") == {"tacred": "not run"}


def test_a_claim_without_its_data_says_what_that_takes(tmp_path):
    rows = rows_of(sch_and_ce(tmp_path, "zh-literature", paper=True), "")
    remarks = {row["Paper's data"]: row["Remark"] for row in rows if not row["Tested on"]}
    assert all("which needs" in remark for remark in remarks.values())
    assert remarks["TACRED"] == "no runs on this data, which needs a licence from the LDC"


def test_a_stand_in_answers_only_whether_a_claim_transfers(tmp_path):
    experiment = sch_and_ce(tmp_path, "qqp-10k", task="pair", stands_in_for="LCQMC")
    transfer, *replications = rows_of(experiment, SCH_BEATS_CE)
    assert {(row["Question"], row["Verdict"]) for row in replications} == {
        ("Replicates?", "not run")
    }
    assert [transfer[column] for column in ("Question", "Paper's data", "Verdict")] == [
        *("Transfers?", "LCQMC", "supported")
    ]
    assert not rows_with_data(experiment, "DepGCN-Ex with SCH beats all the prior work")


def test_cut_down_and_synthetic_runs_give_no_verdict(tmp_path):
    cut = sch_and_ce(tmp_path / "cut", "tacred", paper=True, limit={"train": 9})
    [row] = rows_with_data(cut, SCH_BEATS_CE)
    assert (row["Verdict"], row["Tested on"]) == ("not run", "tacred (cut down)")
    assert row["Ours"].value > 20
    assert not rows_with_data(
        sch_and_ce(tmp_path / "made", "control-relation", format="control"), ""
    )


def test_claims_of_other_shapes(tmp_path):
    experiment = sch_and_ce(tmp_path, "tacred", skill=0.4, paper=True)
    experiment.system("tacred", "bilstm", "ce", 0.3)
    verdicts = {row["Claim"]: row["Verdict"] for row in rows_with_data(experiment, "")}
    for start, expected in {
        "With CE, parsed trees add little": "contradicted",
        "DepGCN-Ex with SCH beats all the prior work": "contradicted",
        "SCH adds no parameter": "supported",
        "The median structure margin": "supported",
        "SCH beats CE with induced trees": "not run",
    }.items():
        assert [found for claim, found in verdicts.items() if claim.startswith(start)] == [expected]


def test_an_added_parameter_contradicts(tmp_path):
    experiment = Experiment(tmp_path)
    experiment.dataset("tacred", paper=True)
    experiment.system("tacred", "depgcn-ex", "ce", 0.7, parameters=10)
    experiment.system("tacred", "depgcn-ex", "sch", 0.7, parameters=11)
    assert rows_with_data(experiment, "SCH adds no parameter")[0]["Verdict"] == "contradicted"


def test_htnn_must_beat_every_rival_and_probes_are_judged_on_constituents(tmp_path):
    experiment = Experiment(tmp_path, size=1000)
    experiment.dataset("conll2012-nel", "entity", paper=True)
    skills = {"htnn": 0.7, "gat": 0.3, "gcn": 0.3, "gat-sib": 1.0, "gcn-sib": 0.3, "pooling": 0.2}
    for model, skill in skills.items():
        experiment.system("conll2012-nel", model, "ce", skill)
    pooling, graphs, recursive = rows_with_data(experiment, "HTNN beats")
    assert [row["Verdict"] for row in (pooling, recursive, graphs)] == [
        *("supported", "not run", "contradicted")
    ]
    assert graphs["Remark"] == "against GAT-sib"
    pool, *_, htnn = (
        sum(run.scores["weights"]["test"]["f1_const"] for run in system.records.values()) / 3
        for system in Study(experiment.selection()).systems
    )
    assert pooling["Ours"].value == pytest.approx(htnn - pool)
    assert pooling["Quoted"].value == pytest.approx(96.28 - 96.18)


@pytest.mark.parametrize(
    ("name", "settings", "verdict", "remark"),
    [
        ("conll2012-srl", {"paper": True}, "supported", "against SentiBERT"),
        (
            "ewt-srl",
            {"stands_in_for": "CoNLL-2012 SRL"},
            "contradicted",
            "against Bi-TreeLSTM, which the poster lacks for this task",
        ),
    ],
)
def test_a_rival_that_the_poster_lacks_counts_only_on_other_data(
    tmp_path, name, settings, verdict, remark
):
    experiment = Experiment(tmp_path, size=1000)
    experiment.dataset(name, "srl", **settings)
    for model, skill in {"htnn": 0.7, "sentibert": 0.3, "bi-treelstm": 1.0}.items():
        experiment.system(name, model, "ce", skill)
    [row] = rows_with_data(experiment, "HTNN beats the recursive")
    assert (row["Verdict"], row["Remark"]) == (verdict, remark)

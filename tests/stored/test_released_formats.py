"""What each release stored still opens whole. The folders here are never regenerated.

Each `version-*` has runs on the synthetic control corpus for relations, with the test set that they
were scored on. `published-1` has two published runs, each beside its test set.
"""

from pathlib import Path

import pytest

import treewise
from treewise.analysis.record import RunAnalysis
from treewise.archive.packing import restore
from treewise.corpus.metrics import score
from treewise.corpus.storage import read_examples
from treewise.training.record import RunRecord, read_decisions

RUNS = sorted(Path(__file__).parent.glob("version-*/*/run.json"))


@pytest.mark.parametrize("run", [path.parent for path in RUNS], ids=lambda run: run.name)
def test_a_stored_run_gives_the_answers_that_it_gave(run):
    examples = list(read_examples(run.parent / "test.jsonl.gz"))
    decisions = read_decisions(run, "test", "weights")
    assert RunRecord.load(run).scores["weights"]["test"] == score("macro-f1", decisions)
    found = list(treewise.load(run).stream(examples))
    assert [answer["label"] for answer in found] == list(decisions["predicted"])
    probabilities = [max(answer["probabilities"].values()) for answer in found]
    assert probabilities == pytest.approx(list(decisions["probability"]), abs=1e-4)
    if run.parent.name == "version-1":
        (analysis,) = map(RunAnalysis.load, run.glob("analysis-*"))
        assert list(analysis.examples["predicted"]) == list(decisions["predicted"])


@pytest.mark.parametrize(
    ("task", "metric", "uas"), [("relation", "macro-f1", 0.05787037), ("srl", "span-f1", None)]
)
def test_a_published_run_gives_the_scores_of_its_record(tmp_path, task, metric, uas):
    """`uas` is that of the analysis from which the run was packed."""
    folder = Path(__file__).parent / f"published-1/control-{task}"
    (source,) = filter(Path.is_dir, folder.iterdir())
    examples = list(read_examples(folder / "test.jsonl.gz"))
    restore(source, {"test": examples}, examples if uas else [], tmp_path)
    for averaging, scores in RunRecord.load(source).scores.items():
        found = score(metric, read_decisions(tmp_path, "test", averaging))
        assert max(scores["test"].values()) > 0
        assert scores["test"].items() <= found.items()
    if uas:
        assert RunAnalysis.load(tmp_path).examples["uas"].mean() == pytest.approx(uas)

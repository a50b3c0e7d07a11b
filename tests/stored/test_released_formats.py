"""What each release stored still opens whole. The folders here are never regenerated.

`version-1` has runs on the synthetic control corpus for relations, with the test set that they were
scored on.
"""

from pathlib import Path

import pytest

import treewise
from treewise.analysis.record import RunAnalysis
from treewise.corpus.storage import read_examples
from treewise.metrics import score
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
    (analysis,) = run.glob("analysis-*")
    assert list(RunAnalysis.load(analysis).examples["predicted"]) == list(decisions["predicted"])

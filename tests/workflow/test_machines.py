"""The workflow on an awkward machine: an odd path, two cards that torch cannot use, a failure."""

import pytest
from support.programs import path_with_two_cards
from support.project import Project
from support.training import control_params

pytestmark = pytest.mark.slow

# Every job imports a project's components, and so does the Snakefile.
WITNESS = """
import atexit, os, sys
from treewise.builtin.floors import Majority
from treewise import TreewiseError

class Failing(Majority):
    name = title = "failing"

    def fit(self, lesson):
        raise TreewiseError("it cannot")

@atexit.register
def tell():
    if card := os.environ.get("CUDA_VISIBLE_DEVICES"):
        print(f"saw {card}", file=sys.stderr)
    elif "snakemake.cli" in sys.modules:
        print(f"planned with torch: {'torch' in sys.modules}")
"""


def test_runs_share_the_cards_and_one_failure_costs_no_other(tmp_path):
    params = control_params("pair", ["failing", "bilstm"], 24, epochs=1, seeds=[1, 2, 3])
    folder = tmp_path / """Jo's "odd" $HOME"""
    project = Project.create(folder, params | {"components": ["witness.py:Failing"]})
    (project / "witness.py").write_text(WITNESS)
    project.environment["PATH"] = path_with_two_cards(tmp_path)
    project.environment.pop("CUDA_VISIBLE_DEVICES")
    output = project.run("snakemake", "trained", "--cores", "2", succeeds=False)

    assert project.records().keys() == {f"control-pair/bilstm/seed-{seed}" for seed in (1, 2, 3)}
    assert output.count("error: train control-pair failing 1: it cannot") == 1, output
    assert "saw GPU-a" in output and "saw GPU-b" in output
    assert "planned with torch: False" in output

import shutil

import pandas as pd
import pytest
from support.training import train_control

from treewise.errors import TreewiseError
from treewise.reporting.reference import with_excerpts, write_reference


def test_only_finished_runs_are_published_and_the_rest_are_listed(tmp_path):
    selection = train_control(tmp_path, "pair", ["bilstm", "depgcn-ex"], seeds=[1, 2], epochs=1)
    shutil.rmtree(selection.runs[-1].folder)
    (folder := tmp_path / "reference").mkdir()
    write_reference(selection, folder)
    rows = pd.read_csv(folder / "results.csv")
    runs = set(zip(rows["model"], rows["seed"], strict=True))
    assert runs == {("bilstm", 1), ("bilstm", 2), ("depgcn-ex", 1)}
    assert "| 1 | 4 | DepGCN-Ex |" in (folder / "unfinished.md").read_text()

    page = with_excerpts("Top\n<!-- reference: headline.md -->\nstale\n<!-- end -->\nEnd", folder)
    wanted = "model == 'depgcn-ex' and split == 'test' and averaging == 'weights'"
    (score,) = rows.query(f"{wanted} and metric == 'accuracy'")["value"]
    assert f"| DepGCN-Ex | 1 | {score:.1f} |" in page
    assert "stale" not in page
    assert with_excerpts(page, folder) == page

    shutil.rmtree(tmp_path / "results/runs")
    with pytest.raises(TreewiseError, match="no run of the suite"):
        write_reference(selection, folder)

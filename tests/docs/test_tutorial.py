import json
import shutil
import sys

import nbformat
import pytest
from markdown_it import MarkdownIt
from nbclient import NotebookClient
from support.parsers import spacy_settings
from support.project import REPOSITORY, Project

pytestmark = pytest.mark.slow


def test_the_tutorial_goes_from_a_csv_to_a_verdict(tmp_path, require):
    spacy_settings(require)
    project = Project(tmp_path)
    shutil.copy(REPOSITORY / "docs/synthetic-reviews.csv", tmp_path)
    runners = {"sh": ("bash", "-ec"), "python": (sys.executable, "-c")}
    blocks = MarkdownIt().parse((REPOSITORY / "docs/own-data.md").read_text())
    checked, asked, trained, in_python = (
        project.run(*runners[block.info], block.content)
        for block in blocks
        if block.info in runners
    )
    assert "300" in checked
    assert float(trained.rpartition("\naccuracy: ")[2].split()[0]) > 90
    assert in_python.startswith("praise")
    [verdict] = json.loads((tmp_path / "study/results/tables/verdict.json").read_text())
    assert (verdict["model"], verdict["split"]) == ("kernel", "held-out")
    assert " ".join(asked.split()).endswith(" ".join(verdict["sentences"]))


def test_the_notebook_goes_from_a_dataframe_to_an_answer_and_its_examples(tmp_path, require):
    spacy_settings(require)
    shutil.copy(REPOSITORY / "docs/synthetic-reviews.csv", tmp_path)
    notebook = nbformat.read(REPOSITORY / "docs/ask.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    _, asked, _, examples, _ = (str(cell.outputs) for cell in cells)
    [verdict] = json.loads((tmp_path / "study/results/tables/verdict.json").read_text())
    assert verdict["sentences"][-1] in asked
    assert "without_tree" in examples

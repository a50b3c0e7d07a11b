"""Every shell and Python block of release 2's tutorial still runs. They are never edited."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support.parsers import spacy_settings
from support.project import Project

STORED = Path(__file__).with_name("tutorial-2")
RUNNERS = {"sh": ("bash", "-ec"), "python": (sys.executable, "-c")}


@pytest.mark.slow
def test_each_block_runs_and_leaves_what_the_tutorial_promised(tmp_path, require):
    spacy_settings(require)
    shutil.copy(STORED / "synthetic-reviews.csv", tmp_path)
    blocks = MarkdownIt().parse((STORED / "blocks.md").read_text())
    checked, _, trained, in_python = (
        Project(tmp_path).run(*RUNNERS[block.info], block.content)
        for block in blocks
        if block.info in RUNNERS
    )
    assert "300" in checked
    [verdict] = json.loads((tmp_path / "study/results/tables/verdict.json").read_text())
    assert verdict["seeds"] == 3
    assert (tmp_path / "study/results/index.html").exists()
    assert float(re.search(r"^accuracy: ([\d.]+)", trained, re.MULTILINE)[1]) > 90
    assert (tmp_path / "page.html").exists()
    assert in_python.startswith("praise")

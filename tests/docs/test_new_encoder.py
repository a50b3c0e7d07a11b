import shutil

from markdown_it import MarkdownIt
from support.project import REPOSITORY, Project

EVERY_TASK = """
from pathlib import Path
from support.training import train_control
from treewise.config.tasks import TASKS

for task in TASKS:
    train_control(Path("trained"), task, ["parent", "parent+sch"], size=16, epochs=1)
"""


def test_the_guides_encoder_takes_one_file_and_one_line(tmp_path):
    blocks = MarkdownIt().parse((REPOSITORY / "docs/architecture.md").read_text())
    encoder, entry = (block.content for block in blocks if block.info == "python")
    package = shutil.copytree(REPOSITORY / "src/treewise", tmp_path / "treewise")
    (package / "nn/parent.py").write_text(encoder)
    registry = package / "config/models.py"
    registry.write_text(registry.read_text().replace('    "htnn": ', f'{entry}    "htnn": '))

    project = Project(tmp_path)
    project.environment["PYTHONPATH"] = f"{tmp_path}:{REPOSITORY / 'tests'}"
    common_tests = REPOSITORY / "tests/nn/test_model.py"
    assert " passed" in project.run("pytest", "-n0", "-k", "parent", common_tests)
    project.run("python", "-c", EVERY_TASK)
    assert len(Project(tmp_path / "trained").records()) == 14

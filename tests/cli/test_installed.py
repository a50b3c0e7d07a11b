"""What a wheel carries is enough to run the workflow away from the checkout."""

import shutil
import subprocess

from support.project import REPOSITORY, Project


def test_a_wheel_runs_the_workflow_from_an_empty_folder(tmp_path, require):
    project, packages = Project(tmp_path / "empty"), tmp_path / "packages"
    uv = shutil.which("uv", path=project.environment["PATH"])
    install = [uv, "pip", "install", "--no-deps", "--target", packages, REPOSITORY]
    built = subprocess.run(install, env=project.environment, capture_output=True, text=True)
    require(built.returncode == 0, f"needs a package index to build a wheel: {built.stderr}")
    project.folder.mkdir()
    project.environment["PYTHONPATH"] = str(packages)
    assert str(packages) in project.run("python", "-c", "import treewise; print(treewise)")
    assert (packages / "treewise/serving/page.html.jinja").exists()

    project.run("treewise", "init")
    one_run = "suites={quick: {control-pair: {runs: [bilstm], settings: {epochs: 1}}}}"
    project.tables("--config", "only=control-pair", "tracking={uri: null}", one_run)
    assert set(project.results()["dataset"]) == {"control-pair"}

    (project / "params.yaml").write_text("suite: mine\n")
    assert "Nothing was written" in project.run("treewise", "init", succeeds=False)

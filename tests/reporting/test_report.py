import base64
import json
import re
import shutil

from support.project import REPOSITORY, Project
from support.training import control_params


def test_the_report_is_one_whole_page_and_figures_follow_their_code(tmp_path):
    project = Project.create(tmp_path / "project", control_params("document", ["bilstm"], epochs=1))
    source = shutil.copytree(REPOSITORY / "src/treewise", tmp_path / "src/treewise")
    project.environment["PYTHONPATH"] = str(source.parent)
    project.run("snakemake", "--cores", "1", "--report", "report.html", "--report-after-run")
    page = (project / "report.html").read_text()
    results = json.loads(re.search(r"var results = ({.*);\n", page)[1])
    embedded = {
        path: base64.b64decode(entry["data_uri"].partition("base64,")[2])
        for path, entry in results.items()
    }
    for name in ("summary", "claims", "control-scores", "control-provenance"):
        path = f"results/tables/{name}.html"
        assert embedded[path] == (project / path).read_bytes()
    curves = "results/figures/curves--control-document.png"
    assert embedded[curves] == (project / curves).read_bytes()
    assert "training loss by epoch" in results[curves]["caption"]
    description = re.search(r"var workflow_desc = (.*);\n", page)[1]
    assert "summary.html" in description
    assert "system-message" not in description
    assert not re.search(r"<(script|link|img)[^>]* (src|href)=[\"']http", page)

    code = source / "reporting/figures/curves.py"
    code.write_text(code.read_text().replace('"Training loss"', '"Loss in training"'))
    assert "Nothing to be done" in project.tables()
    output = project.run("snakemake", "--cores", "1", "results/figures")
    assert re.findall(r"Rule: (\w+)", output) == ["figures"]
    assert embedded[curves] != (project / curves).read_bytes()

import json
import re
from base64 import b64decode

import pandas as pd
from IPython.core.formatters import DisplayFormatter
from support.experiments import Experiment

from treewise.api.findings import Verdict
from treewise.reporting.safe_csv import write_csv
from treewise.steps.layout import Layout


def test_python_gets_the_text_itself(tmp_path):
    texts = ["=1+1", "@you", "- a list", "-1", "'tis", "'=quoted", "''-x", "'-1", "\tx", "NA", ""]
    frame = pd.DataFrame({"id": "a", "text": texts})
    write_csv(file := Layout(tmp_path).tables / "examples.csv", frame)
    assert "'=1+1" in file.read_text()
    assert Verdict({"answer": "helps"}, tmp_path).examples["text"].tolist() == texts


def test_a_notebook_shows_the_answer_and_its_chart(tmp_path):
    made = Experiment(tmp_path, 60)
    made.dataset("own", treatment="depgcn-ex")
    made.arms("own", "depgcn-ex", 0.9, 0.5, 0.5)
    made.dataset("armless")
    made.system("armless", "bilstm", "ce", 0.7)
    tested, untested = json.loads((made.report() / "verdict.json").read_text())
    tested["sentences"].append("<b id=planted>")

    def shown(content):
        return DisplayFormatter().format(Verdict(content, tmp_path))[0]["text/html"]

    html, gain = shown(tested), f"{tested['against_flat']['gain']:+.1f}"
    assert f">{gain}</b> points of F1" in html
    assert "Syntax helps" in html and "<b id=planted>" not in html
    chart = b64decode(re.search('base64,(.*?)"', html)[1]).decode()
    assert gain in chart and "Gain in points of F1" in chart
    assert "no model was run" in shown(untested) and "<img" not in shown(untested)

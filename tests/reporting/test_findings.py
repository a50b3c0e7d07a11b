import pandas as pd

from treewise.api.findings import Verdict
from treewise.reporting.safe_csv import write_csv
from treewise.steps.layout import Layout


def test_python_gets_the_text_itself(tmp_path):
    texts = ["=1+1", "@you", "- a list", "-1", "'tis", "'=quoted", "''-x", "'-1", "\tx", "NA", ""]
    frame = pd.DataFrame({"id": "a", "text": texts})
    write_csv(file := Layout(tmp_path).tables / "examples.csv", frame)
    assert "'=1+1" in file.read_text()
    assert Verdict({"answer": "helps"}, tmp_path).examples["text"].tolist() == texts

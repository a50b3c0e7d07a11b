"""Real corpora and parsers through the real jobs, cut down."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.parsers import corenlp_settings, stanza_settings
from support.project import shipped_params
from support.training import TINY, run_in

from treewise.training.record import RunRecord

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "kind", "title"),
    [
        ("semeval", "corenlp", "CoreNLP"),
        ("semeval", "stanza", "Stanza"),
        ("zh-literature", "corenlp", "CoreNLP"),
    ],
)
def test_models_train_on_a_parsers_trees(tmp_path, mirror, require, monkeypatch, name, kind, title):
    monkeypatch.setenv("TREEWISE_OFFLINE", "1")
    dataset = shipped_params()["datasets"][name] | {"shards": 1}
    language = dataset.get("language", "en")
    parser = corenlp_settings(require, language) if kind == "corenlp" else stanza_settings()
    settings = TINY | {
        "parser": kind,
        "vectors": None,
        "units": "characters" if language == "zh" else "words",
        "limit": {"train": 40, "dev": 10, "test": 10},
        "lr": 0.005,
    }
    params = {
        "mirrors": [str(mirror)],
        "tracking": {"uri": None},
        "parsers": {kind: parser.model_dump()},
        "datasets": {name: dataset},
        "suites": {"quick": {name: {"runs": ["depgcn-ex+sch", "htnn"], "settings": settings}}},
    }
    records = [RunRecord.load(Path(run.folder)) for run in run_in(tmp_path, params).runs]
    assert len(records) == 2
    for record in records:
        assert record.trees.startswith(title)  # so not projected
        assert not any("rejected" in note for note in record.notes)
        assert record.curve[-1]["train_loss"] < record.curve[0]["train_loss"]


LONG_REVIEWS = """
import resource, sys
from pathlib import Path
from support.training import run_in

folder = Path(sys.argv[1])
with (folder / "reviews.conllu").open("w") as file:
    for number, label in enumerate("abab"):
        print(f"# label = {label}", file=file)
        for word in range(1, 3001):  # one chain: the deepest tree that there is
            fields = word, f"{number}-{word % 97}", "_", "X", "X", "_", word - 1, word % 2, 0, 0
            print(*fields, sep="\\t", file=file)
        print(file=file)
settings = {"parser": "given", "vectors": None, "epochs": 1, "hidden_size": 100, "node_size": 256}
runs = ["bilstm", "depgcn-ex+sch", "depgcn-in+sch", "htnn+sch"]
dataset = {
    "task": "document", "format": "conllu", "source": {"folder": str(folder), "paths": "*.conllu"},
    "splits": {"train": "*.conllu"}, "carve": {"dev": 0.25},
}
run_in(folder, {
    "tracking": {"uri": None},
    "datasets": {"reviews": dataset},
    "suites": {"quick": {"reviews": {"runs": runs, "settings": settings}}},
})
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory in Linux's unit")
def test_3000_word_documents_train_whole_in_under_4_gb(tmp_path):
    command = [sys.executable, "-c", LONG_REVIEWS, tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) < 4e9 / 1024
    records = {r.name: r for r in map(RunRecord.load, tmp_path.glob("results/runs/*/*/*"))}
    assert len(records) == 4
    assert "induced in windows: 4" in records["depgcn-in+sch"].notes[0]

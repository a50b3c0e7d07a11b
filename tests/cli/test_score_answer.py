"""The answer and the page of `score --against`, and `treewise.score`."""

import html
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from support.commands import treewise

import treewise as library

SIZE = 400
GOLD = ["a", "b"] * (SIZE // 2)
FRAME = pd.DataFrame({"text": [f"<i>w{n}x</i>" for n in range(SIZE)], "label": GOLD})


def wrong_on(rows):
    return ["ab"[label == "a"] if n in rows else label for n, label in enumerate(GOLD)]


GOOD, POOR = wrong_on(range(10)), wrong_on(range(5, 105))


@pytest.mark.parametrize(
    ("ours", "theirs", "margin", "expected", "words"),
    [
        (GOOD, POOR, 1, ("helps", None), "is better, by more than"),
        (POOR, GOOD, 1, ("hurts", None), "is worse"),
        (GOOD, POOR, 50, ("no-meaningful-effect", None), "not meaningfully better"),
        (GOOD, wrong_on(range(10, 21)), 1, ("undecided", "wide"), "either system"),
        ([GOOD] * 2, [POOR] * 3, 1, ("undecided", "too-few-seeds"), "too few seeds"),
        ([GOOD] * 3, [POOR] * 3, 1, ("helps", None), "Files: 3 against 3"),
    ],
)
def test_the_rule_decides_in_words_about_two_systems(ours, theirs, margin, expected, words):
    found = library.score(GOLD, ours, theirs, margin=margin)
    assert (found.answer, found["reason"]) == expected
    assert words in str(found) and not re.search("syntax|tree|pars", str(found), re.IGNORECASE)


def test_paths_frames_arrays_and_the_command_agree(tmp_path):
    files = [tmp_path / name for name in ("gold.csv", "good.csv", "poor.csv")]
    frames = [FRAME, *(pd.DataFrame({"prediction": labels}) for labels in (GOOD, POOR))]
    for file, frame in zip(files, frames, strict=True):
        frame.to_csv(file, index=False)
    flags = "--metric", "macro-f1", "--margin", 2, "--json"
    printed = json.loads(treewise("score", *files[:2], "--against", files[2], *flags).stdout)
    assert printed["against"] == pytest.approx(100 * f1_score(GOLD, POOR, average="macro"))
    listed = files[0], [str(files[1])], [files[2]]
    for given in (files, frames, listed, (FRAME, np.array(GOOD), pd.Series(POOR))):
        assert library.score(*given, metric="macro-f1", margin=2) == printed
    assert library.score(GOLD, GOOD)["score"] == 97.5


def test_the_page_lists_what_was_fixed_and_broken_as_text(tmp_path):
    found = library.score(FRAME, GOOD, POOR, out=tmp_path / "out")
    listed = pd.read_csv(tmp_path / "out/examples.csv").groupby("change")["id"].agg(set)
    assert listed.to_dict() == {"broke": {*range(5)}, "fixed": {*range(10, 105)}}
    page = found.page.read_text()
    assert page.count("<article") == 100 and "&lt;i&gt;w104x" in page
    assert found["sentences"][0] in html.unescape(page)
    assert json.loads((tmp_path / "out/score.json").read_text()) == found
    shown = re.sub(r"<(style|script)>.*?</\1>", "", page, flags=re.DOTALL)
    assert not re.search("syntax|tree|pars", shown, re.IGNORECASE)
    again = library.score(GOLD, POOR, GOOD, out=tmp_path / "out")  # without texts
    assert "broke 95" in again.page.read_text()


def test_the_page_marks_spans(tmp_path):
    texts = [f"Ann {n}x" for n in range(20)]
    gold = pd.DataFrame({"text": texts, "e1_start": 0, "e1_end": 3, "label": "PER"})
    ours, theirs = (
        [{"text": text, "spans": [{"start": 0, "end": end, "labels": ["PER"]}]} for text in texts]
        for end in (3, 2)
    )
    page = library.score(gold, ours, theirs, "span-f1", task="entity", out=tmp_path).page
    assert page.read_text().count("<mark>Ann</mark>") == 20
    assert pd.read_csv(tmp_path / "examples.csv")["spans"].value_counts().to_dict() == {
        "Ann": 20,
        "An": 20,
    }


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"out": "out"}, "need others"),
        ({"against": POOR, "margin": float("nan")}, "margin must be"),
        ({"against": POOR, "out": "."}, "did not make it"),
        ({"against": POOR[1:]}, "399 predictions"),
        ({"metric": "acuracy"}, "accuracy"),
        ({"group_colum": "x"}, "group_column"),
    ],
)
def test_bad_requests_are_refused(tmp_path, monkeypatch, options, complaint):
    monkeypatch.chdir(tmp_path)
    shutil.copy(__file__, "index.html")
    with pytest.raises(library.TreewiseError, match=complaint):
        library.score(GOLD, GOOD, **options)


def test_without_a_page_nothing_slow_is_imported():
    code = "import sys, treewise; treewise.score([1, 2], [1, 2], [2, 2]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "matplotlib", "spacy", "mlflow"} & {*loaded}

"""`ask` on synthetic corpora whose answer is known. They come with their trees."""

import json
import random
import signal
import time

import pandas as pd
import pytest
from support.commands import treewise
from support.project import Project

import treewise as library

FILLERS = [f"w{number}" for number in range(60)]
SMALL = {"embedding_size": 16, "hidden_size": 16, "head_size": 16, "dropout": 0.0, "lr": 0.02}


def corpus(path, decides, size=600):
    """Each text has `not`, `good` and `bad`, on a random tree in which `not` is a leaf."""
    rng, blocks = random.Random(decides), []
    for number in range(size):
        label, other = ("good", "bad") if number % 2 else ("bad", "good")
        pieces = [[word] for word in rng.sample(FILLERS, 6)] + [[other]]
        if decides == "neighbours":
            pieces += [["not", label]]
        else:
            pieces += [["not"], [label]] + [[f"very-{label}"]] * (decides == "word")
        words = [word for piece in rng.sample(pieces, len(pieces)) for word in piece]
        order = rng.sample([n for n, word in enumerate(words) if word != "not"], len(words) - 1)
        heads = {word: rng.choice(order[:at]) if at else -1 for at, word in enumerate(order)}
        heads[words.index("not")] = rng.choice(order) if decides == "word" else words.index(label)
        rows = (
            f"{n + 1}\t{w}\t_\tX\t_\t_\t{heads[n] + 1}\tdep\t_\t_\n" for n, w in enumerate(words)
        )
        blocks.append(f"# label = {label}\n{''.join(rows)}")
    path.write_text("\n".join(blocks))
    return path


@pytest.mark.parametrize("decides", ["word", "neighbours"])
def test_where_words_decide_syntax_has_no_meaningful_effect(tmp_path, decides):
    verdict = library.ask(
        corpus(tmp_path / "rows.conllu", decides),
        task="document",
        seeds=3,
        cores=1,
        vectors="none",
        epochs=8,
        settings=SMALL,
        tracking_uri=None,
        out=tmp_path / "study",
    )
    assert verdict.answer == "no-meaningful-effect", str(verdict)
    assert verdict["against_flat"]["high"] > 0
    assert verdict.page.exists()


def test_where_the_tree_decides_it_helps_and_a_stopped_study_resumes(tmp_path):
    project, study = Project(tmp_path), Project(tmp_path / "study")
    command = [
        *(
            "treewise",
            "ask",
            "--task",
            "document",
            "--train",
            corpus(tmp_path / "r.conllu", "tree"),
        ),
        *("--seeds", "3", "--cores", "1", "--vectors", "none", "--epochs", "8", "--out", "study"),
        *("--tracking-uri", "none", *(f"--set={key}={value}" for key, value in SMALL.items())),
    ]
    process = project.start(*command)
    while len(study.records()) < 2:
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    said = " ".join(process.communicate(timeout=120)[0].split())
    assert "3 folds" in said and "15 runs" in said and "should take about" in said
    assert "the same command carries on" in said and "Traceback" not in said
    kept = study.records()
    assert len(kept) < 15

    said = project.run(*command)
    assert "are finished, and are kept" in " ".join(said.split())
    assert "Rule:" not in said
    assert kept.items() < study.records().items()
    verdict = json.loads(
        treewise(*command[1:-9], "--out", study.folder, *command[-7:], "--json").stdout
    )
    assert [verdict] == json.loads((study / "results/tables/verdict.json").read_text())
    assert (verdict["answer"], verdict["seeds"], verdict["primary"]) == ("helps", 3, True)
    assert min(verdict[against]["low"] for against in ("against_flat", "against_control")) > 20
    changed = pd.read_csv(study / "results/tables/examples.csv")
    fixed = changed[changed["change"] == "fixed"]
    assert len(fixed) > 0.8 * len(changed) > 0
    assert (fixed["with_tree"] == fixed["gold"]).all()
    assert (fixed["without_tree"] != fixed["gold"]).all()
    assert fixed["text"].str.contains("not").all()
    arms = set(zip(*map(study.results().get, ("model", "variant")), strict=True))
    assert arms == {
        ("majority", "default"),
        ("linear", "default"),
        *(("depgcn-ex", name) for name in ("default", "none-trees", "local-trees")),
    }


def test_thorough_adds_both_curves_and_one_seed_decides_nothing(tmp_path):
    file = corpus(tmp_path / "rows.conllu", "tree", 100)
    options = {"vectors": "none", "epochs": 1, "settings": SMALL, "tracking_uri": None, "cores": 1}
    verdict = library.ask(
        file, task="document", seeds=1, thorough=True, out=tmp_path / "s", **options
    )
    assert verdict.answer == "undecided"
    results = Project(verdict.folder).results()
    assert {"noise,corruption=0.25", "noise,corruption=1.0"} < set(results["variant"])
    assert set(results["train_size"].dropna()) == {20, 40}


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"model": "bilstm"}, "reads no parsed tree"),
        ({"margin": 0}, "must be positive"),
        ({"group_column": "author"}, "no column 'author'"),
    ],
)
def test_what_cannot_be_asked_is_refused_before_anything_is_written(tmp_path, options, complaint):
    rows = pd.DataFrame({"text": FILLERS, "label": ["a", "b"] * 30})
    with pytest.raises(library.TreewiseError, match=complaint):
        library.ask(rows, task="document", vectors="none", out=tmp_path / "study", **options)
    assert not (tmp_path / "study").exists()

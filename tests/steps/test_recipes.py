"""What a change of settings or inputs makes anew, and that finished work is never lost."""

import shutil

import pytest
from support.training import control_params, folders, run_in, suite_in

from treewise.common.files import write_json
from treewise.steps.recipes import FORMAT_VERSION, Recipe
from treewise.training.record import RunRecord

RUNS = ["bilstm", "depgcn-ex", "depgcn-ex+sch", "htnn"]


def settings_of(change=None, **settings):
    params = control_params("document", RUNS, **{"parser": "spacy"} | settings)
    if change:
        change(params)
    trainings = suite_in(".", params).trainings.values()
    return {one.wanted.system: one.settings() for one in trainings}


@pytest.mark.parametrize(
    ("settings", "changed"),
    [
        ({"lr": 0.5}, RUNS),
        ({"delta": 0.5}, ["depgcn-ex+sch"]),
        ({"edge_dropout": 0.1}, ["depgcn-ex", "depgcn-ex+sch"]),
        ({"compose": "paper"}, ["htnn"]),
        ({"binarize": "left"}, ["htnn"]),
        ({"averaging": "best"}, []),
        ({"transformer": "unused"}, []),
        ({"clip": 5}, []),  # the default, spelled out
    ],
)
def test_a_setting_touches_only_the_runs_that_use_it(settings, changed):
    before, after = settings_of(), settings_of(**settings)
    assert [system for system in before if before[system] != after[system]] == changed


def test_a_parser_counts_by_what_it_is_and_not_by_its_name():
    def rename(params):
        params["suites"]["quick"]["control-document"]["settings"]["parser"] = "mine"
        params["datasets"]["control-document"]["title"] = "New"
        params |= {"device": "cpu", "parsers": {"mine": {"kind": "spacy"}}}

    def replace(params):
        params["parsers"] = {"spacy": {"kind": "spacy", "model": "en_core_web_md"}}

    assert settings_of(rename) == settings_of() != settings_of(replace)


def test_a_run_that_other_settings_replace_is_kept_and_comes_back(tmp_path):
    def record(**settings):
        [folder] = folders(run_in(tmp_path, control_params("pair", ["bilstm"], 24, **settings)))
        return RunRecord.load(folder)

    first, other = record(epochs=1), record(epochs=2)
    assert (len(first.curve), len(other.curve)) == (1, 2)
    assert record(epochs=1) == first  # its seconds too, so it was not trained again
    [kept] = tmp_path.glob("results/superseded/runs/*/bilstm/seed-1/*")
    assert RunRecord.load(kept) == other


def test_a_changed_file_is_read_again_and_a_moved_project_is_not(tmp_path):
    dataset = {"task": "document", "format": "table", "source": {"folder": "data"}}
    dataset |= {"splits": {"train": "rows.csv", "test": "test.csv"}}
    params = {"suites": {"quick": {"rows": {"runs": ["linear"]}}}, "datasets": {"rows": dataset}}
    project = tmp_path / "first"
    (project / "data").mkdir(parents=True)

    def write(name, words, labels):
        rows = (f"{words[n % 2]} {name[0]}{n * 7919},{labels[n % 2]}\n" for n in range(60))
        (project / "data" / name).write_text("text,label\n" + "".join(rows))

    def record():
        return RunRecord.load(*folders(run_in(project, params)))

    write("rows.csv", ("good", "bad"), "ab")
    write("test.csv", ("good", "bad"), "ab")
    first = record()
    project = shutil.move(project, tmp_path / "moved")
    assert record() == first
    write("test.csv", ("good", "bad"), "ba")
    assert [one.scores["weights"]["test"]["accuracy"] for one in (first, record())] == [100, 0]


def test_unfinished_work_stays_only_for_the_same_recipe(tmp_path):
    receipt, folder = tmp_path / "source.json", tmp_path / "work"

    def survives(settings, sha256):
        write_json(receipt, {"sha256": sha256}, FORMAT_VERSION)
        assert Recipe(folder, settings, [receipt]).begin()
        found = (folder / "checkpoint").exists()
        (folder / "checkpoint").touch()
        return found

    tries = [({"lr": 1}, "a"), ({"lr": 1}, "a"), ({"lr": 2}, "a"), ({"lr": 2}, "b")]
    assert [survives(*one) for one in tries] == [False, True, False, False]
    assert not Recipe(folder, {"lr": 2}).is_current
    Recipe(folder, {"lr": 2}, [receipt]).finish()
    assert Recipe(folder, {"lr": 2}).is_current
    write_json(receipt, {"sha256": "c"}, FORMAT_VERSION)
    assert not Recipe(folder, {"lr": 2}).is_current

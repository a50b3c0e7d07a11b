"""Which artifacts a change of settings makes anew."""

from collections import Counter

import pytest
from support.training import control_params, plan_in


def outputs(folder, change=None, **settings):
    runs = ["bilstm", "depgcn-ex", "depgcn-ex+sch", "htnn"]
    params = control_params("document", runs, **{"parser": "spacy"} | settings)
    if change:
        change(params)
    plan = plan_in(folder, params)
    plan.resolve()
    kinds = {output: job.rule for output, job in plan.jobs.items()}
    return {output: kind for output, kind in kinds.items() if kind != "analyse"}  # in its run


def made_anew(folder, change=None, **settings):
    before = outputs(folder)
    after = outputs(folder, change, **settings)
    return Counter(kind for output, kind in after.items() if output not in before)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"lr": 0.5}, {"train": 4}),
        ({"delta": 0.5}, {"train": 1}),
        ({"delta": [1.0, 2.0]}, {"train": 1}),
        ({"seeds": [1, 2]}, {"train": 4}),
        ({"edge_dropout": 0.1}, {"train": 2}),
        ({"compose": "paper"}, {"train": 1}),
        ({"binarize": "left"}, {"features": 1, "train": 1}),
        ({"averaging": "best"}, {}),
        ({"transformer": "unused"}, {}),
        ({"clip": 5}, {}),  # the default, spelled out
        (
            {"limit": {"train": 9}},
            {"read": 1, "parse": 2, "gather_parses": 1, "features": 2, "train": 4},
        ),
    ],
)
def test_a_setting_touches_only_what_depends_on_it(tmp_path, settings, expected):
    assert made_anew(tmp_path, **settings) == expected


def test_names_and_places_are_no_part_of_an_identity(tmp_path):
    def rename(params):
        params["suites"]["other"] = params["suites"].pop("quick")
        params["suites"]["other"]["control-document"]["settings"]["parser"] = "mine"
        params["datasets"]["control-document"]["title"] = "New"
        params |= {"suite": "other", "device": "cpu", "parsers": {"mine": {"kind": "spacy"}}}

    assert not made_anew(tmp_path, rename)


def test_a_parser_in_a_folder_is_known_by_its_content(tmp_path):
    def use_folder(params):
        params["parsers"] = {"spacy": {"kind": "spacy", "model": str(tmp_path / "model")}}

    (tmp_path / "model").mkdir()
    (tmp_path / "model/weights").write_text("old")
    before = outputs(tmp_path, use_folder)
    (tmp_path / "model/weights").write_text("new")
    kept = before.keys() & outputs(tmp_path, use_folder).keys()
    assert [before[output] for output in kept] == ["read"]


def test_states_in_bfloat16_are_another_artifact(tmp_path):
    full, half = (
        outputs(tmp_path, words="transformer", transformer=str(tmp_path), bfloat16=asked)
        for asked in (False, True)
    )
    assert {half[output] for output in half.keys() - full.keys()} == {"states", "train"}

"""What cannot be had, or cannot be parsed, stops a study."""

import pytest
from support.parsers import spacy_settings
from support.project import REPOSITORY
from support.training import control_params, folders, run_in

from treewise.api.projects import init
from treewise.common.errors import TreewiseError, UnavailableError
from treewise.config.loading import load_params
from treewise.parsing import Backend, Parsed
from treewise.training.record import RunRecord


def test_only_the_default_suite_goes_on_without_a_dataset(tmp_path):
    params = control_params("pair", ["majority"], 24)
    source = {"source": {"folder": "absent"}, "splits": {"train": "rows.csv"}}
    params["datasets"]["mine"] = {"task": "pair", "format": "table"} | source
    params["suites"]["quick"]["mine"] = {"runs": ["majority"]}
    selection = run_in(tmp_path, params)
    assert ([gap.dataset for gap in selection.gaps], len(selection.runs)) == (["mine"], 1)
    with pytest.raises(UnavailableError, match="absent does not exist"):
        run_in(tmp_path, params | {"suite": "own", "suites": {"own": params["suites"]["quick"]}})


def test_a_new_project_looks_in_no_mirror(tmp_path):
    init(tmp_path)
    assert load_params(tmp_path).mirrors == load_params(REPOSITORY).mirrors == []


@pytest.mark.parametrize("rejected", [1, 2])
def test_the_parser_may_reject_one_text_in_a_hundred(tmp_path, require, monkeypatch, rejected):
    real = Backend.parse

    def parse(self, texts, one_sentence):
        for number, parsed in enumerate(real(self, texts, one_sentence)):
            yield Parsed(parsed.text, "it is too odd") if number < rejected else parsed

    monkeypatch.setattr(Backend, "parse", parse)
    params = control_params("document", ["bilstm"], 24, parser="own", epochs=1)
    params["parsers"] = {"own": spacy_settings(require).model_dump()}
    params["datasets"]["control-document"]["shards"] = 1
    if rejected == 1:
        [folder] = folders(run_in(tmp_path, params))
        assert any("rejected them: 1" in note for note in RunRecord.load(folder).notes)
    else:
        with pytest.raises(TreewiseError, match=r"rejected 2 of 120 texts.*too odd"):
            run_in(tmp_path, params)

from functools import cache

import pytest
import spacy
from support.commands import SMALL, rows_for, treewise, write_rows
from support.parsers import spacy_settings

from treewise.common.tasks import TASKS
from treewise.parsing import spacy_models

_load = cache(spacy.load)


@pytest.fixture(autouse=True)
def small_parser(monkeypatch):
    """Loading the default pipeline for each command would take most of these tests' time."""
    monkeypatch.setitem(spacy_models._DEFAULTS, "en", "en_core_web_sm")
    monkeypatch.setattr(spacy, "load", lambda name, exclude: _load(name, exclude=(*exclude,)))


@pytest.fixture(scope="session")
def trained(tmp_path_factory, require):
    """Gives a task's model, trained with SCH, and the file that it was trained on."""
    spacy_settings(require)

    @cache
    def train(task):
        folder = tmp_path_factory.mktemp(task)
        file, model = write_rows(folder / "rows.csv", rows_for(task)), folder / "model"
        flags = ["--epochs", 12, "--loss", "sch", "--lang", "en", *SMALL]
        if TASKS[task].labels_spans:
            flags += ["--metric", "span-f1", "--set", "node_size=16", "--set", "head_size=16"]
        treewise("train", "--task", task, "--train", file, "--out", model, *flags)
        return model, file

    return train

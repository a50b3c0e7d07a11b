from functools import cache

import pytest
from support.commands import SMALL, rows_for, treewise, write_rows
from support.parsers import spacy_settings


@pytest.fixture(scope="session")
def trained(tmp_path_factory, require):
    """Gives a task's default model, and the file that it was trained on."""
    spacy_settings(require)

    @cache
    def train(task):
        folder = tmp_path_factory.mktemp(task)
        file, model = write_rows(folder / "rows.csv", rows_for(task)), folder / "model"
        treewise("train", "--task", task, "--train", file, "--out", model, "--epochs", 16, *SMALL)
        return model, file

    return train

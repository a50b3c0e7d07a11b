"""Really trained and analysed runs on a tiny control corpus, and plain ways to read them."""

from pathlib import Path

import pandas as pd
from support.training import train_control

RUNS = ["bilstm", "depgcn-ex", "depgcn-ex+sch", "depgcn-in", "depgcn-in+sch"]


def half_trained(folder):
    """So briefly that every model still makes mistakes."""
    return train_control(
        folder, "relation", RUNS, analyse=True, size=96, epochs=2, lr=0.01, seeds=[1, 2]
    )


def runs_of(selection, model, loss):
    return [run for run in selection.runs if (run.model, run.loss) == (model, loss)]


def decisions_of(selection, model, loss):
    runs = runs_of(selection, model, loss)
    return [pd.read_parquet(Path(run.folder, "decisions/test.weights.parquet")) for run in runs]


def analyses_of(selection, model, loss, table):
    runs = runs_of(selection, model, loss)
    return [pd.read_parquet(Path(run.analysis, f"{table}.parquet")) for run in runs]


def only(selection, keep):
    return selection.model_copy(update={"runs": [run for run in selection.runs if keep(run)]})

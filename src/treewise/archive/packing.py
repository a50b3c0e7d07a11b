"""A run as it is published: what the tables need of it, without its weights or its corpus.

    run.json       the run's record, with its resolved settings and its commit
    SPLIT.parquet  its outcomes on a test split
    arcs.parquet   the arcs that it read, if it was analysed

docs/reproducing.md lists the columns. With the corpus at hand, `restore` makes a run folder of it.
"""

import shutil
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from treewise.analysis.arcs import WordArc, arc_tables, saliency_shares
from treewise.analysis.record import RunAnalysis, analysed_split
from treewise.common.errors import TreewiseError
from treewise.config.selection import Averaging, SelectedRun
from treewise.corpus.folds import Splits
from treewise.corpus.records import NO_LABEL, ROOT, Example
from treewise.training.record import (
    RECORD_FILE,
    RunRecord,
    read_decisions,
    read_parquet,
    write_decisions,
    write_parquet,
)

ARCS_FILE = "arcs.parquet"
_AVERAGINGS = get_args(Averaging)
_SIDES = ["gold", "predicted"]
_SPAN_KEYS = ["example", *_SIDES, "constituent", "covered"]
_SOME_LABEL = "span"  # a span score is a micro-average, so it cannot tell one label from another


def pack(run: SelectedRun, task: str, splits: Splits, target: Path) -> None:
    source = Path(run.folder)
    target.mkdir(parents=True)
    shutil.copy(source / RECORD_FILE, target)
    for split, examples in splits.items():
        tables = {averaging: read_decisions(source, split, averaging) for averaging in _AVERAGINGS}
        if "covered" in tables[run.averaging]:
            outcomes = _span_counts(tables, examples)
        else:
            _check_order(tables[run.averaging], examples, source)
            outcomes = pd.DataFrame({name: table["predicted"] for name, table in tables.items()})
            margins = tables[run.averaging].reindex(columns=["margin"])["margin"]
            outcomes[f"{run.averaging}_margin"] = margins.astype("float32")
        _write_small(target / f"{split}.parquet", outcomes)
    if run.analysis and task == "relation" and run.part in ("model", "treatment"):
        words = RunAnalysis.load(Path(run.analysis)).words
        arcs = {
            "offset": (words["model_head"] - words["position"]) * (words["model_head"] != ROOT),
            "saliency": (1000 * saliency_shares(words).fillna(0)).round(),
        }
        _write_small(target / ARCS_FILE, pd.DataFrame(arcs).astype("int32"))


def _check_order(decisions: pd.DataFrame, examples: list[Example], folder: Path) -> None:
    """A published row is known only by its position."""
    if decisions["example"].tolist() != [example.id for example in examples]:
        raise TreewiseError(
            "the run decided other examples than its corpus has here",
            "Train the run again.",
            file=folder,
        )


def _write_small(path: Path, table: pd.DataFrame) -> None:
    """These files go into git, so size counts for more than speed."""
    numbers = list(table.select_dtypes("number"))
    write_parquet(
        path,
        table,
        compression="zstd",
        compression_level=19,
        use_dictionary=[name for name in table if name not in numbers],
        use_byte_stream_split=numbers,
    )


def _span_counts(tables: dict[str, pd.DataFrame], examples: list[Example]) -> pd.DataFrame:
    numbers = {example.id: number for number, example in enumerate(examples)}
    counts = {
        averaging: table.assign(
            example=table["example"].map(numbers),
            **{side: table[side] != NO_LABEL for side in _SIDES},
        ).value_counts(_SPAN_KEYS)
        for averaging, table in tables.items()
    }
    return pd.DataFrame(counts).fillna(0).astype("int32").sort_index().reset_index()


def restore(source: Path, splits: Splits, parsed: Sequence[Example], target: Path) -> None:
    """Make `target` a run's folder, with an analysis if the analysed split is `parsed`."""
    RunRecord.load(source).save(target)
    for split, examples in splits.items():
        for averaging, decisions in _decisions(source / f"{split}.parquet", examples):
            write_decisions(target, split, averaging, decisions)
    if parsed:
        split = analysed_split([*splits])
        measures, words = arc_tables(parsed, _arcs(source / ARCS_FILE, parsed))
        table = read_decisions(target, split, "weights").join(measures)
        RunAnalysis(split, table.assign(random_tree_drop=np.nan), words).save(target)


def _decisions(path: Path, examples: list[Example]) -> Iterator[tuple[str, pd.DataFrame]]:
    outcomes = read_parquet(path)
    corpus = pd.DataFrame([(e.id, e.part) for e in examples], columns=["example", "part"])
    for averaging in _AVERAGINGS:
        if "covered" in outcomes:
            rows = outcomes.loc[outcomes.index.repeat(outcomes[averaging]), _SPAN_KEYS]
            labels = {side: np.where(rows[side], _SOME_LABEL, NO_LABEL) for side in _SIDES}
            ids = {name: corpus[name].to_numpy()[rows["example"]] for name in corpus}
            yield averaging, rows.assign(**labels, **ids)
            continue
        _check_rows(path, len(outcomes), len(examples))
        own = {
            "gold": [example.instances[0].label for example in examples],
            "predicted": outcomes[averaging],
            "margin": outcomes.get(f"{averaging}_margin", np.nan),
        }
        yield averaging, corpus.assign(**own).astype({"margin": float})


def _arcs(path: Path, examples: Sequence[Example]) -> list[list[WordArc]]:
    table = read_parquet(path)
    sizes = [len(example.texts[0].heads or ()) for example in examples]
    _check_rows(path, len(table), sum(sizes))
    rows = zip(table["offset"].tolist(), table["saliency"].tolist(), strict=True)
    return [
        [
            WordArc(word + offset, word, saliency)
            for word, (offset, saliency) in enumerate(islice(rows, size))
            if offset
        ]
        for size in sizes
    ]


def _check_rows(path: Path, found: int, expected: int) -> None:
    if found != expected:
        raise TreewiseError(
            f"the published run has {found:,} rows, and its corpus here has {expected:,}",
            "Use the pinned versions of the parsers, or train the run again.",
            file=path,
        )

"""Run folders written without training: each run is right on a chosen share of the examples."""

import zlib

import numpy as np
import pandas as pd
from support.components import MODELS

from treewise import metrics
from treewise.config.data import Dataset
from treewise.config.selection import Gap, SelectedDataset, SelectedRun, Selection
from treewise.corpus.records import Example, Instance, Text
from treewise.corpus.storage import write_records
from treewise.files import write_json
from treewise.training.record import RunRecord, write_decisions

AVERAGINGS = ("best", "weights", "posteriors")
LABELS = np.array(["a", "b", "c"])


class Experiment:
    def __init__(self, root, size=300):
        self.root, self.size = root, size
        self.datasets, self.tests, self.runs, self.gaps = {}, {}, [], []

    def dataset(self, name, task="relation", tests=("test",), limit=None, rows=None, **settings):
        """`rows` gives each split's (text, label) pairs."""
        spans = task in ("entity", "role", "coref", "srl")
        metric = "span-f1" if spans else "macro-f1" if task == "relation" else "accuracy"
        folder = self.root / "examples" / name
        rows = rows or {split: [(f"some {split}", "a")] for split in ("train", "dev", *tests)}
        for split, pairs in rows.items():
            write_records(
                folder / f"{split}.jsonl.gz",
                (
                    Example(str(number), (Text(text),), (Instance(label),))
                    for number, (text, label) in enumerate(pairs)
                ),
            )
        counts = {split: len(pairs) for split, pairs in rows.items()}
        write_json(folder / "corpus.json", {"splits": counts, "notes": [], "sha256": ""}, 1)
        self.tests[name] = tests
        self.datasets[name] = SelectedDataset(
            name=name,
            settings=Dataset.model_construct(
                **{"task": task, "format": "table", "metric": metric} | settings
            ),
            examples=str(folder),
            limit=limit or {},
        )

    def system(self, dataset, model, loss, skill, seeds=3, **options):
        for seed in range(1, seeds + 1):
            self._run(dataset, model, loss, skill, seed, **options)

    def gap(self, dataset, cause="it is licensed", remedy="Put it in data/."):
        self.gaps.append(Gap(dataset=dataset, cause=cause, remedy=remedy))

    def selection(self):
        return Selection(suite="trial", datasets=self.datasets, runs=self.runs, gaps=self.gaps)

    def _run(self, dataset, model, loss, skill, seed, variant="default", delta=1.0, **options):
        delta = delta if loss == "sch" else None
        folder = self.root / "runs" / str(len(self.runs))
        settings = self.datasets[dataset].settings
        scores = {averaging: {} for averaging in AVERAGINGS}
        for split in ("dev", *self.tests[dataset]):
            share = options.get("dev_skill", skill) if split == "dev" else skill
            key = zlib.crc32(f"{dataset} {model} {loss} {variant} {delta} {seed} {split}".encode())
            table = self._decisions(settings, model, loss, share, np.random.default_rng(key))
            found = {split: metrics.score(settings.metric, table)}
            if settings.synthetic:
                for part, rows in table.groupby("part"):
                    found[f"{split}/{part}"] = metrics.score(settings.metric, rows)
            for averaging in AVERAGINGS:
                scores[averaging] |= found
                if split != "dev":
                    write_decisions(folder, split, averaging, table)
        RunRecord(
            identity=folder.name,
            dataset=dataset,
            name=f"{model}-{loss}-{seed}",
            settings={"model": model, "loss": loss, "seed": seed, "lr": 0.002, "hidden_size": 50}
            | ({"delta": delta} if delta else {})
            | ({"trees": variant.removesuffix("-trees")} if variant.endswith("-trees") else {}),
            checksums={},
            commit="",
            hardware="",
            seconds=1.0,
            parameters=options.get("parameters", 1000),
            trees="made up" if MODELS[model].structure != "none" else "",
            notes=options.get("notes", []),
            curve=[{"epoch": 1.0, "train_loss": 0.5, "dev_score": 60.0}],
            best_epochs=[1],
            scores=scores,
        ).save(folder)
        self.runs.append(
            SelectedRun(
                dataset=dataset,
                model=model,
                loss=loss,
                variant=variant,
                seed=seed,
                searched={"delta": delta} if delta else {},
                averaging="weights",
                folder=str(folder),
            )
        )

    def _decisions(self, settings, model, loss, share, generator):
        rows = np.arange(self.size)
        right = generator.random(self.size) < share
        columns = {
            "gold": LABELS[rows % 3],
            "predicted": LABELS[(rows + ~right) % 3],
            "part": np.where(rows < self.size / 2, "lexical", "attachment"),
        }
        if settings.metric == "span-f1":
            node = rows % 10 > 0
            covered = node | (model == "pooling")
            columns |= {"example": (rows // 2).astype(str), "constituent": node, "covered": covered}
        else:
            margin = np.nan if loss == "ce" else right + generator.normal(0, 0.5, self.size)
            columns |= {"example": rows.astype(str), "margin": margin}
        return pd.DataFrame(columns)

"""A study with parses, written without training, whose every decision a test chooses."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from support.experiments import AVERAGINGS, Experiment

from treewise.corpus import metrics
from treewise.corpus.records import Example, Instance, text_from_words
from treewise.corpus.storage import write_records
from treewise.training.record import RunRecord, write_decisions


def relation(number, words, label):
    """Between the first word and the last. Every word hangs from the second."""
    heads = tuple(-1 if position == 1 else 1 for position in range(len(words)))
    text = replace(text_from_words(words), heads=heads, deprels=("compound:prt",) * len(words))
    return Example(str(number), (text,), (Instance(label, (text.tokens[0], text.tokens[-1])),))


def decisions(examples, is_right):
    """A wrong decision is "other"."""
    rows = [
        (e.id, "", " ".join(f"{a}:{b}" for a, b in one.spans), one.label, one.label)
        for e in examples
        for one in e.instances
    ]
    table = pd.DataFrame(rows, columns=["example", "part", "spans", "gold", "predicted"])
    table.loc[[not is_right(int(e.id)) for e in examples], "predicted"] = "other"
    return table


def with_parses(root, examples, is_right, **settings):
    """`is_right(arm, seed, number)`; the arms are default, none-trees, local-trees and swapped."""
    made = Experiment(root, len(examples))
    test = [(example.texts[0].raw, example.instances[0].label) for example in examples]
    rows = {"train": [("x", "a")], "dev": [("y", "a")], "test": test}
    made.dataset("own", rows=rows, treatment="depgcn-ex", **settings)
    made.arms("own", "depgcn-ex", 0.5, 0.5, 0.5)
    write_records(root / "parses/test.jsonl.gz", examples)
    for place, run in enumerate(made.runs):
        folder = Path(run.folder)
        table = decisions(examples, lambda n, run=run: is_right(run.variant, run.seed, n))
        record = RunRecord.load(folder)
        for averaging in AVERAGINGS:
            write_decisions(folder, "test", averaging, table)
            record.scores[averaging]["test"] = metrics.score("macro-f1", table)
        record.save(folder)
        if run.variant == "default":
            swapped = decisions(examples, lambda n, run=run: is_right("swapped", run.seed, n))
            write_decisions(folder / "swapped", "test", "weights", swapped)
            kept = {"parses": str(root / "parses"), "swapped": str(folder / "swapped")}
            made.runs[place] = run.model_copy(update=kept)
    return made

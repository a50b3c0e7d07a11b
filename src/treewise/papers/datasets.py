"""The datasets as used: the SCH paper's Table 2, with a trivial baseline and a leak check."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from treewise.common.tasks import TASKS
from treewise.config.data import Dataset, splits_for_testing
from treewise.config.selection import Selection
from treewise.corpus import metrics
from treewise.corpus.checks import overlaps
from treewise.corpus.groups import with_documents
from treewise.corpus.records import Example, Text
from treewise.corpus.storage import read_examples, read_summary
from treewise.papers.quoted import OVERVIEW, SCH_PAPER
from treewise.reporting.labels import SCORE_TITLES, data_kind, dataset_title, plain_title
from treewise.reporting.table import Number, Row, Table, distinct
from treewise.reporting.tables.notes import data_notes

_NOTES = (
    "Figures are of the examples used, after any carving and cutting down. In the span tasks an "
    "example is a sentence with all its instances.",
    "Lengths are per text, over all splits: in characters for Chinese; else in words, by the "
    "corpus's tokens or, if it has none, by white space.",
    "Majority is the test score of always giving the commonest training label that the metric "
    "scores. SRL, which must also find its spans, has none.",
    "Shared is the number of test examples that have an equal or near-duplicate text in train, or "
    "their group or document. A pair counts as a whole.",
)


@dataclass
class _Split:
    labels: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)  # bare: parses would fill the memory


def datasets_table(selection: Selection, names: Sequence[str]) -> Table:
    rows, notes = [], [*_NOTES, *data_notes(selection, names)]
    for name in names:
        dataset = selection.datasets[name]
        settings, folder = dataset.settings, Path(dataset.examples)
        corpus = read_summary(folder)
        for split, row in _rows(settings, folder, corpus["splits"]):
            rows.append({"Dataset": dataset_title(selection, name, split)} | row)
        if data_kind(dataset) == "paper" and name in OVERVIEW:
            rows.append(_quoted_row(name, dataset_title(selection, name)))
            notes.append(f"Quoted rows are from {SCH_PAPER}, Table 2; its lengths are in words.")
        facts = filter(None, [settings.credit, settings.terms, *corpus["notes"]])
        if about := " ".join(f"{fact.rstrip('.')}." for fact in facts):
            notes.append(f"{plain_title(selection, name)}: {about}")
    title = "Datasets (as the SCH paper's Table 2)"
    return Table("datasets", title, rows, distinct(notes), ("md", "csv", "tex"))


def _rows(settings: Dataset, folder: Path, counts: dict[str, int]) -> Iterator[tuple[str, Row]]:
    in_characters = settings.language.startswith("zh")
    splits = {name: _read(folder / f"{name}.jsonl.gz", in_characters) for name in counts}
    bare = with_documents({name: split.examples for name, split in splits.items()}, settings.format)
    shared = {
        o.split: len({*o.by_text, *o.by_group}) for o in overlaps(bare) if o.earlier == "train"
    }
    lengths = sum((split.lengths for split in splits.values()), Counter[int]())
    total = sum(length * count for length, count in lengths.items())
    train = splits.get("train", _Split())
    for name in splits_for_testing(splits) or ["test"]:
        test = splits.get(name)
        row: Row = {
            "Task": settings.task,
            "Language": settings.language,
            "Classes": len(set().union(*(split.labels for split in splits.values()))),
            "Train": counts.get("train"),
            "Dev": counts.get("dev"),
            "Test": counts.get(name),
            "Mean length": Number(total / max(lengths.total(), 1)),
            "Longest": max(lengths, default=0),
            "Metric": SCORE_TITLES[metrics.headline(settings.metric)],
            "Majority": _majority(settings, train, test) if test else None,
            "Shared": shared.get(name),
        }
        yield name, row


def _read(path: Path, in_characters: bool) -> _Split:
    split = _Split()
    for example in read_examples(path):
        split.labels.update(item.label for item in example.instances if item.label)
        split.lengths.update(_length(text, in_characters) for text in example.texts)
        texts = tuple(Text(text.raw) for text in example.texts)
        split.examples.append(Example(example.id, texts, (), group=example.group))
    return split


def _length(text: Text, in_characters: bool) -> int:
    if in_characters:
        return sum(map(len, text.raw.split()))
    return len(text.raw.split() if text.tokens is None else text.tokens)


def _majority(settings: Dataset, train: _Split, test: _Split) -> Number | None:
    commonest = metrics.commonest_scored(settings.metric, dict(sorted(train.labels.items())))
    if commonest is None or TASKS[settings.task].finds_spans:
        return None
    gold = list(test.labels.elements())
    scores = metrics.score_labels(settings.metric, gold, [commonest] * len(gold))
    return Number(scores[metrics.headline(settings.metric)])


def _quoted_row(name: str, title: str) -> Row:
    classes, train, dev, test, length = OVERVIEW[name]
    return {
        "Dataset": f"{title}, quoted",
        "Classes": classes,
        "Train": train,
        "Dev": dev,
        "Test": test,
        "Mean length": Number(length),
    }

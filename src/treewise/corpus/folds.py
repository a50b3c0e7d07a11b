"""Cross-validation. Folds are drawn once, when a corpus is read, and stored with it."""

from collections.abc import Mapping
from pathlib import Path

from treewise.corpus.checks import label_counts
from treewise.corpus.groups import groups_of, pooled, with_documents
from treewise.corpus.records import Example
from treewise.corpus.split_ids import Ids, SplitIds, split_by_ids
from treewise.corpus.splitting import DEV_SHARE, carve, check_classes, cut_down, folds_of

FOLDS_FILE = "folds.json.gz"

Splits = dict[str, list[Example]]


def draw_folds(
    splits: Mapping[str, list[Example]], format: str, count: int, keeps_dev: bool = False
) -> list[Ids]:
    """For each fold, the ids of its dev set and of its test set. A dev set that is kept is that of
    every fold, and is never trained or tested on."""
    pool, tested = pooled(with_documents(splits, format))
    dev = []
    if keeps_dev:
        start, end = len(splits["train"]), len(splits["train"]) + len(splits["dev"])
        pool, dev = pool[:start] + pool[end:], pool[start:end]
    numbers = groups_of(pool)
    group_of = {example.id: number for example, number in zip(pool, numbers, strict=True)}
    has_classes = all(len(e.instances) == 1 for e in pool) and len(label_counts(pool)) > 1
    tests = folds_of(pool, count, numbers)
    if has_classes:
        for number, test in enumerate(tests, 1):
            check_classes(f"fold {number} of {count}", test)
    folds = []
    for number, test in enumerate(tests, 1):
        if not keeps_dev:
            taken = {example.id for example in test}
            rest = [example for example in pool if example.id not in taken]
            dev = carve(rest, {"dev": DEV_SHARE}, [group_of[e.id] for e in rest])["dev"]
        if has_classes:
            check_classes(f"the dev set of fold {number}", dev)
        folds.append({"dev": [e.id for e in dev], tested: [e.id for e in test]})
    return folds


def write_folds(examples_folder: Path, folds: list[Ids]) -> None:
    """Store each fold's ids by split: dev, and the test split. The ids are those of `pooled`."""
    SplitIds(folds=folds).save(examples_folder / FOLDS_FILE)


def read_folds(examples_folder: Path) -> list[Ids]:
    remedy = f"Delete the folder {examples_folder} and run the command that made it again."
    return SplitIds.load(examples_folder / FOLDS_FILE, remedy).folds


def partition(
    splits: Mapping[str, list[Example]],
    examples_folder: Path,
    format: str,
    fold: int | None,
    train_size: int | None,
) -> Splits:
    """The splits of one run, with documents as groups. `fold` counts from 1."""
    found = with_documents(splits, format)
    if fold:
        pool, _ = pooled(found)
        ids = read_folds(examples_folder)[fold - 1]
        found |= split_by_ids(pool, ids, examples_folder / FOLDS_FILE)
    if train_size:
        found["train"] = cut_down(found["train"], train_size)
    return found
